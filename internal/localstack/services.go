package localstack

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
)

// Service names a process of the stack.
type Service string

// The services.
const (
	MySQL    Service = "mysql"
	Solr     Service = "solr"
	Temporal Service = "temporal"
	Mailpit  Service = "mailpit"
	// SecondSolr is another node of Solr's cluster. It starts only when asked for, and brings Solr with it.
	SecondSolr Service = "solr2"
)

var defaultServices = []Service{MySQL, Solr, Temporal, Mailpit}

type definition struct {
	title string
	ports []port
	// prepare readies the service's folder and returns the command that runs it in the foreground.
	prepare func(context.Context, site) (command, error)
	ready   func(context.Context, site) error
}

var services = map[Service]definition{
	MySQL: {"MySQL", []port{mysqlPort}, prepareMySQL, mysqlReady},
	Solr:  {"Solr", []port{solrPort, zooKeeperPort}, solrNode(solrPort).prepare, solrNode(solrPort).ready},
	SecondSolr: {
		"Solr's second node", []port{secondSolrPort}, solrNode(secondSolrPort).prepare, solrNode(secondSolrPort).ready,
	},
	Temporal: {
		"Temporal", []port{temporalPort, temporalUIPort, temporalHTTPPort, temporalMetricsPort},
		prepareTemporal, temporalReady,
	},
	Mailpit: {"Mailpit", []port{smtpPort, mailpitUIPort}, prepareMailpit, mailpitReady},
}

func selectServices(asked []Service) ([]Service, error) {
	if len(asked) == 0 {
		return defaultServices, nil
	}
	wanted := slices.Clone(asked)
	for _, name := range asked {
		if _, ok := services[name]; !ok {
			return nil, fmt.Errorf("the local stack has no service %q", name)
		}
		if name == SecondSolr {
			wanted = append(wanted, Solr)
		}
	}
	slices.Sort(wanted)
	return slices.Compact(wanted), nil
}

// site is where one service runs.
type site struct {
	state
	Tuning
	programs string
	dir      string // the service's own folder
}

func (at site) tmp() string { return filepath.Join(at.dir, "tmp") }

// command runs an installed program without the user's environment, where a stray variable could open a service to
// the network or make Mailpit relay to real people.
func (at site) command(program string, args ...string) command {
	return command{
		argv: append([]string{filepath.Join(at.programs, "bin", program)}, args...),
		env:  []string{"PATH=" + os.Getenv("PATH"), "HOME=" + at.dir, "TMPDIR=" + at.tmp(), "LC_ALL=C.UTF-8"},
		dir:  at.dir,
	}
}

// awaitGreeting succeeds once the server has sent its greeting. Its port may be open long before that.
func awaitGreeting(ctx context.Context, addr string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_, err = conn.Read(make([]byte, 512))
	return err
}
