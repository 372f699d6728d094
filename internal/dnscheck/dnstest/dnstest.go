// Package dnstest is a resolver on loopback that knows only the TXT records of a test, and asks nobody else.
package dnstest

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// maxString is the length of the strings that a long TXT record is made of.
const maxString = 255

// Records are TXT records by name. The resolver fails for a name whose list is empty.
type Records map[string][]string

// Start serves the records until the test ends, and returns the resolver's address.
func Start(t testing.TB, records Records) netip.AddrPort {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			size, client, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			var query dnsmessage.Message
			if query.Unpack(packet[:size]) != nil || len(query.Questions) != 1 {
				continue
			}
			if reply, err := records.answer(&query).Pack(); err == nil {
				_, _ = conn.WriteTo(reply, client)
			}
		}
	}()
	return netip.MustParseAddrPort(conn.LocalAddr().String())
}

func (r Records) answer(query *dnsmessage.Message) *dnsmessage.Message {
	name := query.Questions[0].Name
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: query.Questions,
	}
	records, known := r[strings.TrimSuffix(name.String(), ".")]
	if !known {
		reply.RCode = dnsmessage.RCodeNameError
	} else if len(records) == 0 {
		reply.RCode = dnsmessage.RCodeServerFailure
	}
	for _, record := range records {
		body := new(dnsmessage.TXTResource)
		for part := range slices.Chunk([]byte(record), maxString) {
			body.TXT = append(body.TXT, string(part))
		}
		header := dnsmessage.ResourceHeader{Name: name, Class: dnsmessage.ClassINET}
		reply.Answers = append(reply.Answers, dnsmessage.Resource{Header: header, Body: body})
	}
	return reply
}
