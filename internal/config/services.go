package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Services says where MySQL, Solr, Temporal and the relay are.
type Services struct {
	MySQLDSN          string
	MySQLCAFile       string
	SolrCAFile        string
	SolrURLs          []string
	SolrCollection    string
	SolrShards        int
	SolrReplicas      int
	SMTPURL           string
	TemporalAddress   string
	TemporalNamespace string
	TemporalUI        string
}

var (
	// temporalSettings keep the variable names that Temporal's own tools use.
	temporalSettings = []string{"temporal-address", "temporal-namespace"}
	// connectionSettings say how to reach a service. Giving any one of them turns the local stack off.
	connectionSettings = append([]string{"mysql-dsn", "solr-urls", "smtp-url"}, temporalSettings...)
	// installationSettings would be wrong for any other installation than the one that they were given with.
	installationSettings = []string{
		"solr-collection", "solr-shards", "solr-replicas", "temporal-ui", "test-relay",
		"public-url", "public-addr", "console-url", "console-addr", "worker-addr", "secret",
	}
	// certificateSettings never suit the local stack, which is on loopback.
	certificateSettings = []string{"mysql-ca-file", "solr-ca-file"}
	// temporalCredentials are the prefixes of the variables that only Temporal's SDK reads.
	temporalCredentials = []string{"TEMPORAL_TLS", "TEMPORAL_API_KEY"}
)

func (s *Services) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.MySQLDSN, "mysql-dsn", "", "MySQL, as user:password@tcp(host:port)/database")
	flags.StringVar(&s.MySQLCAFile, "mysql-ca-file", "",
		"PEM certificates that alone may vouch for MySQL; turns TLS on")
	parsedVar(flags, &s.SolrURLs, "solr-urls", "", "Solr nodes, comma-separated, each ending in /solr", splitList)
	flags.StringVar(&s.SolrCAFile, "solr-ca-file", "",
		"PEM certificates that alone may vouch for https:// Solr nodes (default: the system's)")
	flags.StringVar(&s.SolrCollection, "solr-collection", "candidates", "Solr collection")
	flags.IntVar(&s.SolrShards, "solr-shards", 1, "shards of a newly created collection")
	flags.IntVar(&s.SolrReplicas, "solr-replicas", 1, "replicas of a newly created collection")
	flags.StringVar(&s.SMTPURL, "smtp-url", "", "relay, as smtp://user:password@host:587 or smtps://")
	flags.StringVar(&s.TemporalAddress, "temporal-address", "", "Temporal, as host:port")
	flags.StringVar(&s.TemporalNamespace, "temporal-namespace", "default", "Temporal namespace; one to an installation")
	flags.StringVar(&s.TemporalUI, "temporal-ui", "", "address of Temporal's web UI, for links")
}

func (s *Services) validate() error {
	return errors.Join(within("solr_shards", s.SolrShards, 1, 256), within("solr_replicas", s.SolrReplicas, 1, 16))
}

func (s *Settings) hasConnection(environ []string) bool {
	if slices.ContainsFunc(connectionSettings, s.flags.Changed) {
		return true
	}
	return slices.ContainsFunc(environ, func(entry string) bool {
		return isConnectionVariable(entry) && !strings.HasSuffix(entry, "=")
	})
}

// isConnectionVariable reports whether an entry of the environment says how to reach a service.
func isConnectionVariable(entry string) bool {
	isSetting := func(name string) bool { return strings.HasPrefix(entry, Value{Name: name}.Env()+"=") }
	isCredential := func(prefix string) bool { return strings.HasPrefix(entry, prefix) }
	return slices.ContainsFunc(connectionSettings, isSetting) || slices.ContainsFunc(temporalCredentials, isCredential)
}

// Require returns an error if the named connection setting is empty.
func (s *Settings) Require(name string) error {
	if s.Get(name).Text != "" {
		return nil
	}
	variable := Value{Name: name}.Env()
	if s.Local {
		return fmt.Errorf("there is no local stack in %s: run `scoutmail up`, or set %s", s.Home, variable)
	}
	return fmt.Errorf("%s is not set: once any connection setting is given, none falls back to the local stack",
		variable)
}

// UseLocal fills what is unset with the local stack's values. It first drops the CA files and, if connection
// settings were given, those too, and all else that belongs to the installation that they name.
func (s *Settings) UseLocal(values []Value) error {
	foreign := certificateSettings
	if !s.Local {
		foreign = slices.Concat(certificateSettings, connectionSettings, installationSettings)
	}
	for _, name := range foreign {
		if flag := s.flags.Lookup(name); flag.Changed {
			if err := flag.Value.Set(flag.DefValue); err != nil {
				return err
			}
			flag.Changed, s.dropped = false, true
		}
	}
	s.Local = true
	return s.supply(values...)
}
