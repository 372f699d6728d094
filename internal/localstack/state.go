package localstack

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// ErrNotStarted means that Up has never run in this home.
var ErrNotStarted = errors.New("the local stack has never been started")

// Endpoints are the addresses and secrets of a stack. They hold whether or not it is running.
type Endpoints struct {
	MySQLDSN        string // the driver's form; its user may create databases
	SolrURL         string // ends in /solr
	SecondSolrURL   string // answers only after Up with SecondSolr
	TemporalAddress string
	TemporalUI      string
	SMTPURL         string
	MailpitUI       string
	ConsoleAddr     string // host:port kept for the operators' pages
	PublicAddr      string // host:port kept for the public pages
	Secret          string // for signing tokens
}

// Endpoints reads the home's state, and changes nothing. The error is ErrNotStarted if there is none.
func (s *Stack) Endpoints() (Endpoints, error) {
	st, err := s.readState()
	if err != nil {
		return Endpoints{}, err
	}
	return Endpoints{
		MySQLDSN:        fmt.Sprintf("scoutmail:%s@tcp(%s)/scoutmail", st.MySQLPassword, st.addr(mysqlPort)),
		SolrURL:         st.url(solrPort) + "/solr",
		SecondSolrURL:   st.url(secondSolrPort) + "/solr",
		TemporalAddress: st.addr(temporalPort),
		TemporalUI:      st.url(temporalUIPort),
		SMTPURL:         "smtp://" + st.addr(smtpPort),
		MailpitUI:       st.url(mailpitUIPort),
		ConsoleAddr:     st.addr(consolePort),
		PublicAddr:      st.addr(publicPort),
		Secret:          st.Secret,
	}, nil
}

// A port is an offset into the block of ports that a home owns. Owning a whole block means that one listening service
// is enough to keep other homes off the ports of those that are down.
type port int

const (
	consolePort port = iota
	publicPort
	temporalUIPort
	mailpitUIPort
	mysqlPort
	solrPort
	temporalPort
	smtpPort
	zooKeeperPort
	secondSolrPort
	temporalHTTPPort
	temporalMetricsPort
	blockSize
)

const (
	loopback = "127.0.0.1"
	// Blocks lie below the range from which systems number outgoing connections, so that none of those takes a port
	// while its service restarts.
	lowestPort, highestPort = 12000, 32000
)

type state struct {
	FirstPort     int    `json:"first_port"`
	MySQLPassword string `json:"mysql_password"`
	Secret        string `json:"secret"`
}

func (st state) port(p port) string { return strconv.Itoa(st.FirstPort + int(p)) }
func (st state) addr(p port) string { return net.JoinHostPort(loopback, st.port(p)) }
func (st state) url(p port) string  { return "http://" + st.addr(p) }

func (st state) tryPort(p port) error {
	listener, err := net.Listen("tcp", st.addr(p))
	if err != nil {
		return err
	}
	return listener.Close()
}

func (st state) tryBlock() error {
	for p := range blockSize {
		if err := st.tryPort(p); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) stateFile() string { return filepath.Join(s.home, "stack.json") }

func (s *Stack) readState() (state, error) {
	var st state
	text, err := os.ReadFile(s.stateFile())
	if errors.Is(err, os.ErrNotExist) {
		return st, fmt.Errorf("%w in %s", ErrNotStarted, s.home)
	}
	if err != nil {
		return st, err
	}
	if err := json.Unmarshal(text, &st); err != nil {
		return st, fmt.Errorf("%s is damaged: %w", s.stateFile(), err)
	}
	if st.FirstPort <= 0 || st.MySQLPassword == "" || st.Secret == "" {
		return st, fmt.Errorf("%s is damaged: it needs first_port, mysql_password and secret", s.stateFile())
	}
	return st, nil
}

// settleState returns a state in which the ports of the services about to start are free. Ports move only while
// nothing runs, because running processes hold the addresses.
func (s *Stack) settleState(starting []Service, report reporter) (state, error) {
	st, err := s.readState()
	if errors.Is(err, ErrNotStarted) {
		if exists(s.dataDir(MySQL)) {
			return st, fmt.Errorf("%s is missing, and with it the password of the MySQL data in %s: restore the file, "+
				"or use another home", s.stateFile(), s.dataDir(MySQL))
		}
		return s.saveOnFreePorts(state{MySQLPassword: rand.Text(), Secret: rand.Text() + rand.Text()})
	}
	if err != nil {
		return st, err
	}
	names, err := s.recorded()
	if err != nil {
		return st, err
	}
	if !slices.ContainsFunc(names, s.Running) {
		if err := st.tryBlock(); err != nil {
			report.line("Moving to other ports (%v)", err)
			return s.saveOnFreePorts(st)
		}
		return st, nil
	}
	for _, name := range starting {
		for _, p := range services[name].ports {
			if err := st.tryPort(p); err != nil {
				return st, fmt.Errorf("another program has port %s, which %s needs: stop that program, or run "+
					"`scoutmail down` and `scoutmail up` to move to free ports (%w)",
					st.port(p), services[name].title, err)
			}
		}
	}
	return st, nil
}

func (s *Stack) saveOnFreePorts(st state) (state, error) {
	const stride = 20
	var err error
	for range 100 {
		st.FirstPort = lowestPort + stride*mathrand.IntN((highestPort-lowestPort)/stride)
		if err = st.tryBlock(); err == nil {
			return st, writeJSON(s.stateFile(), st)
		}
	}
	return st, fmt.Errorf("found no %d free ports in a row between %d and %d: %w",
		blockSize, lowestPort, highestPort, err)
}

// writeJSON replaces a private file in one step, so that neither a reader nor a crash sees half of it.
func writeJSON[T state | process](path string, value T) error {
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(f).Encode(value), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
