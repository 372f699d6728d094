package testbed

import (
	"bytes"
	"io"
	"net"
	"testing"

	"github.com/go-sql-driver/mysql"
)

// Tap returns a DSN that reaches the same database through a proxy. see is shown each statement, and
// says whether to pass it on, and whether to cut the client off first so that the reply is lost.
func Tap(t testing.TB, dsn string, see func(statement []byte) (pass, cut bool)) string {
	t.Helper()
	config, err := mysql.ParseDSN(dsn)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	target := config.Addr
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forward(client, target, see)
		}
	}()
	config.Addr = listener.Addr().String()
	return config.FormatDSN()
}

func forward(client net.Conn, target string, see func([]byte) (pass, cut bool)) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	for {
		packet := make([]byte, 4)
		if _, err := io.ReadFull(client, packet); err != nil {
			return
		}
		packet = append(packet, make([]byte, int(packet[0])|int(packet[1])<<8|int(packet[2])<<16)...)
		if _, err := io.ReadFull(client, packet[4:]); err != nil {
			return
		}
		pass, cut := true, false
		if statement, isQuery := bytes.CutPrefix(packet[4:], []byte{3}); isQuery {
			pass, cut = see(statement)
		}
		if cut {
			_ = client.Close()
		}
		if pass {
			_, _ = server.Write(packet)
		}
	}
}
