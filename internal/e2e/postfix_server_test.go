//go:build postfix

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
)

// privateMain is added to the recipe's main.cf. It keeps Postfix in the folder DIR, on loopback and away from DNS.
// Postfix also plays the recipients' provider: people.example has mailboxes for the addresses that start with "live",
// refuses refused@ at once, and returns all other mail. It takes three mails a second.
const privateMain = `
compatibility_level = 3.6
queue_directory = DIR/queue
data_directory = DIR/data
maillog_file_prefixes = DIR
maillog_file = DIR/log
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
biff = no
default_transport = error:no mail leaves this test
relay_transport = $default_transport

virtual_mailbox_domains = people.example
virtual_mailbox_base = DIR/mail
virtual_mailbox_maps = regexp:{{/^live/ inbox/}}
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
smtpd_reject_unlisted_recipient = no
smtpd_recipient_restrictions = check_recipient_access inline:{{refused@people.example = 550 5.1.1 User unknown}}

anvil_rate_time_unit = 1s
smtpd_client_message_rate_limit = 3
smtpd_client_event_limit_exceptions =
smtpd_error_sleep_time = 0
`

// privateMaster has Postfix's inner services. It has no SMTP client, so no mail can leave the machine.
const privateMaster = `
cleanup unix       n - n - 0 cleanup
qmgr    unix       n - n - 1 qmgr
tlsmgr  unix       - - n - 1 tlsmgr
rewrite unix       - - n - - trivial-rewrite
bounce  unix       - - n - 0 bounce
defer   unix       - - n - 0 bounce
trace   unix       - - n - 0 bounce
error   unix       - - n - - error
retry   unix       - - n - - error
local   unix       - n n - - local
virtual unix       - n n - - virtual
anvil   unix       - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
proxymap unix      - - n - - proxymap
`

// postfix is a Postfix that is set up by the manual's recipe, with a folder in place of the root of the file system.
type postfix struct {
	t         *testing.T
	dir, addr string
}

// startPostfix follows the recipe. settings are the lines that scoutmail.toml has besides the recipe's.
func startPostfix(t *testing.T, settings string) *postfix {
	if os.Geteuid() != 0 {
		t.Fatal("Postfix must be started by root")
	}
	// Postfix's own users cannot enter t.TempDir.
	dir, err := os.MkdirTemp("", "postfix")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	p := &postfix{t: t, dir: dir, addr: listener.Addr().String()}

	p.add("etc/postfix/main.cf", strings.ReplaceAll(privateMain, "DIR", dir))
	p.add("etc/postfix/master.cf", privateMaster)
	p.add("etc/scoutmail.toml", settings)
	p.add("etc/aliases", "")
	p.addCertificate()
	program, err := binary()
	must(t, err)
	p.shell(`mkdir -p queue mail usr/local/bin; chown 65534 mail; postalias etc/aliases
		install -m 755 "$1" usr/local/bin/scoutmail`, program)
	p.followRecipe()
	p.shell(`postfix check`)
	p.run()
	return p
}

func (p *postfix) followRecipe() {
	_, recipe, _ := strings.Cut(readFromRoot(p.t, "docs/sending.md"), "\n## Postfix\n")
	recipe, _, _ = strings.Cut(recipe, "\n## ")
	here := strings.NewReplacer("/etc/", p.dir+"/etc/", "/usr/local/", p.dir+"/usr/local/",
		"submission inet", p.addr+" inet", "mail.example.com:587", p.addr)
	for _, block := range codeBlock.FindAllStringSubmatch(recipe, -1) {
		if file, lines := block[2], here.Replace(block[3]); file != "" {
			p.add(file, lines)
		} else {
			p.shell(lines)
		}
	}
}

// add appends to a file.
func (p *postfix) add(name, text string) {
	path := filepath.Join(p.dir, name)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(path, []byte(p.read(name)+text), 0o644))
	// Postfix waits until a new file has stopped changing.
	past := time.Now().Add(-time.Minute)
	must(p.t, os.Chtimes(path, past, past))
}

// read returns "" for a file that is not there yet.
func (p *postfix) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(text)
}

func (p *postfix) addCertificate() {
	config, certificate, err := relaytest.Certificate()
	must(p.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(config.Certificates[0].PrivateKey)
	must(p.t, err)
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	p.add("etc/postfix/key-and-chain.pem", string(keyPEM)+string(certificate))
	p.add("ca.pem", string(certificate))
}

func (p *postfix) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/bin", "MAIL_CONFIG=" + p.dir + "/etc/postfix", "SERVICE_USER=nobody"}
	return cmd
}

func (p *postfix) shell(script string, args ...string) {
	if out, err := p.command("sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s%s", script, err, out, p.read("log"))
	}
}

// run starts the master process, which takes its children with it when it ends. If the test is killed, it ends by
// itself after ten minutes.
func (p *postfix) run() {
	master := p.command("/usr/lib/postfix/sbin/master", "-e", "600")
	must(p.t, master.Start())
	p.t.Cleanup(func() {
		_ = master.Process.Signal(syscall.SIGTERM)
		_ = master.Wait()
		if p.t.Failed() {
			p.t.Log(p.read("log"))
		}
	})
	eventually(p.t, "Postfix has started", func() bool {
		log := p.read("log")
		if strings.Contains(log, "fatal:") {
			p.t.Fatal("Postfix cannot start")
		}
		return strings.Contains(log, "daemon started")
	})
}
