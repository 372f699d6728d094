package relay

import (
	"bufio"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

func TestAMailArrivesUnchangedWithAndWithoutPipelining(t *testing.T) {
	for _, plain := range []bool{true, false} {
		server := relaytest.Start(t, relaytest.Options{NoPipelining: plain})
		conn := dial(t, server, Options{})
		require.Equal(t, !plain, conn.offers.pipelining)
		for range 2 {
			require.Equal(t, Accepted, conn.Send(t.Context(), time.Time{}, from, to, letter).Outcome)
		}
		require.Equal(t, letter, server.Messages()[1].Data)
	}
}

func TestNoLineOfAMessageCanEndIt(t *testing.T) {
	require.Equal(t, "a\r\n..\r\n..b\r\nc\r\n.\r\n", string(appendData(nil, []byte("a\n.\n.b\r\nc"))))
}

// RFC 2920 lets a relay accept DATA although it has refused the only recipient.
func TestARelayThatWantsTheTextOfARefusedMailIsHungUpOn(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() {
		commands := bufio.NewScanner(theirs)
		for range 3 {
			commands.Scan()
		}
		fmt.Fprint(theirs, "250 OK\r\n550 5.1.1 No such user\r\n354 Go ahead\r\n")
	}()
	conn := &Conn{socket: &socket{Conn: ours}, offers: offers{pipelining: true}, opts: Options{}.withDefaults()}
	conn.session = newSession(conn.socket)
	require.Equal(t, dead, verdict(conn.Send(t.Context(), time.Time{}, from, to, letter)))
	require.False(t, conn.Usable())
}
