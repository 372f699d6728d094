package localstack

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
)

//go:embed solr-log4j2.xml
var solrLogging []byte

// solrNode is the SolrCloud node on a port. The first also runs the cluster's ZooKeeper.
type solrNode port

// prepare runs Java directly: bin/solr would open a stop port, put ZooKeeper outside the home's ports, and refuse root.
func (n solrNode) prepare(_ context.Context, at site) (command, error) {
	install := filepath.Join(at.programs, "libexec", "apache-solr")
	server := filepath.Join(install, "server")
	logging := filepath.Join(at.dir, "log4j2.xml")
	if err := os.WriteFile(logging, solrLogging, 0o600); err != nil {
		return command{}, err
	}
	zooKeeper := "-DzkHost=" + at.addr(zooKeeperPort)
	if port(n) == solrPort {
		zooKeeper = "-DzkRun"
		config := fmt.Sprintf("tickTime=2000\nadmin.enableServer=false\nautopurge.purgeInterval=1\n"+
			"4lw.commands.whitelist=mntr,conf,ruok\nclientPort=%s\n", at.port(zooKeeperPort))
		if err := os.WriteFile(filepath.Join(at.dir, "zoo.cfg"), []byte(config), 0o600); err != nil {
			return command{}, err
		}
	}
	var tuning []string
	if at.Brief {
		// Java's optimising compiler takes longer than it saves in a short life.
		tuning = append(tuning, "-XX:TieredStopAtLevel=1")
	}
	if at.Volatile {
		tuning = append(tuning, "-Dzookeeper.forceSync=no")
	}
	cmd := at.command("java", append(tuning,
		"-Xms512m", "-Xmx1536m", "-XX:+UseParallelGC", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData",
		"-XX:ErrorFile="+filepath.Join(at.dir, "crash.log"),
		// Solr's own start script does the same, against a crash of the JIT compiler.
		"-XX:CompileCommand=quiet",
		"-XX:CompileCommand=exclude,com.github.benmanes.caffeine.cache.BoundedLocalCache::put",
		"-Duser.timezone=UTC",
		"-Djava.io.tmpdir="+at.tmp(),
		"-Dlog4j.configurationFile="+logging,
		"-Dsolr.log.dir="+at.dir,
		"-Dsolr.solr.home="+at.dir,
		"-Dsolr.install.dir="+install,
		"-Dsolr.default.confdir="+filepath.Join(server, "solr", "configsets", "_default", "conf"),
		"-Djetty.home="+server,
		"-Djetty.port="+at.port(port(n)),
		"-Dsolr.jetty.host="+loopback,
		"-Dhost="+loopback,
		"-Dsolr.zk.embedded.host="+loopback,
		zooKeeper,
		"-DwaitForZk=120",
		"-DzkClientTimeout=15000", // a killed node cannot rejoin until its old session has timed out
		"-jar", "start.jar", "--module=http",
	)...)
	cmd.dir = server
	return cmd, nil
}

// ready waits until the node is live and every core on its disk serves. The health check alone passes before cores
// have loaded, and knows nothing of those last seen on another port.
func (n solrNode) ready(ctx context.Context, at site) error {
	admin := at.url(port(n)) + "/solr/admin"
	if _, err := fetch(ctx, http.MethodGet, admin+"/info/health", ""); err != nil {
		return err
	}
	var view solrView
	for _, path := range []string{"/cores?action=STATUS&indexInfo=false", "/collections?action=CLUSTERSTATUS"} {
		reply, err := fetch(ctx, http.MethodGet, admin+path, "")
		if err != nil {
			return err
		}
		if err := json.Unmarshal(reply, &view); err != nil {
			return err
		}
	}
	onDisk, err := fs.Glob(os.DirFS(at.dir), "*/core.properties")
	if err != nil {
		return err
	}
	for _, file := range onDisk {
		core := filepath.Dir(file)
		// Waiting would not repair a core that failed to load, and repairing it needs a running node.
		if _, failed := view.InitFailures[core]; !failed && !view.serves(core, at.addr(port(n))+"_solr") {
			return fmt.Errorf("core %s is not active", core)
		}
	}
	return nil
}

// solrView is what a node says of its cores, and what the cluster says of them.
type solrView struct {
	Status       map[string]struct{ LastPublished string }
	InitFailures map[string]string
	Cluster      struct {
		Collections map[string]struct {
			Shards map[string]struct{ Replicas map[string]solrReplica }
		}
	}
}

type solrReplica struct {
	Core  string
	State string
	Node  string `json:"node_name"`
}

func (v solrView) serves(core, node string) bool {
	for _, collection := range v.Cluster.Collections {
		for _, shard := range collection.Shards {
			for _, replica := range shard.Replicas {
				if replica == (solrReplica{Core: core, State: "active", Node: node}) {
					return v.Status[core].LastPublished == "active"
				}
			}
		}
	}
	return false
}
