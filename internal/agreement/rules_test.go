package agreement

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store/installation"
)

func worker(settings, secret string, oldSecrets ...string) installation.Process {
	profile := installation.Profile{Digest: settings, Secret: secret, Sends: secret != "", Signs: true}
	return installation.Process{Kind: installation.Worker, Profile: profile, OldSecrets: oldSecrets, StartedUnder: 1}
}

func server(settings, secret string, oldSecrets ...string) installation.Process {
	p := worker(settings, secret, oldSecrets...)
	p.Kind, p.Profile.Sends = installation.Server, false
	return p
}

func TestWhoseSettingsHold(t *testing.T) {
	const takesOver, follows = "takes over", "follows"
	type all = []installation.Process
	theWorker, theServer := worker("now", "s"), server("now", "s")
	both, rotated := all{theWorker, theServer}, server("now", "t", "s")
	olderServer, unsigned := theServer, theWorker
	olderServer.StartedUnder, unsigned.Profile.Signs = 0, false
	for name, c := range map[string]struct {
		situation
		// want is takesOver, follows, or a part of the problem.
		want string
	}{
		"one more worker":          {situation{self: theWorker, running: both}, follows},
		"a rolling deploy begins":  {situation{self: worker("new", "s"), running: both}, follows},
		"the only worker changes":  {situation{self: worker("new", "s"), running: all{theServer}}, takesOver},
		"a server changes nothing": {situation{self: server("new", "s")}, follows},

		"a stale worker":       {situation{self: worker("old", "s"), lastUsed: 1, running: all{theServer}}, follows},
		"a missing setting":    {situation{self: worker("x", "s"), lacksSetting: true, running: both[1:]}, follows},
		"all go back":          {situation{self: worker("old", "s"), lastUsed: 1}, takesOver},
		"a worker tries again": {situation{self: worker("x", "s"), lastUsed: 1, running: all{olderServer}}, takesOver},
		"no sender, alone":     {situation{self: worker("x", "")}, "secret is not set"},
		"no DKIM key":          {situation{self: unsigned, running: both}, "dkim_key_file"},

		"another secret":            {situation{self: worker("now", "t"), running: both}, "would refuse"},
		"another secret, no server": {situation{self: worker("now", "t"), running: both[:1]}, "old_secrets"},
		"another secret, alone":     {situation{self: worker("now", "t"), running: both[1:]}, "would refuse"},
		"a server's other secret":   {situation{self: server("now", "t"), running: both}, "old_secrets"},
		"the servers rotate":        {situation{self: rotated, running: both}, follows},
		"a worker rotates too soon": {situation{self: worker("now", "t", "s"), running: both}, "would refuse"},
		"the workers rotate":        {situation{self: worker("now", "t"), running: all{theWorker, rotated}}, follows},
		"the rotation ends":         {situation{self: worker("now", "t"), running: all{rotated}}, takesOver},
		"all drop a secret":         {situation{self: worker("now", "t"), running: all{server("now", "t")}}, takesOver},
		"a retired secret": {
			situation{self: worker("now", "r"), lastUsed: 1, running: all{server("now", "s", "r")}}, "old_secrets",
		},
	} {
		c.current = installation.Settings{Version: 2, Profile: theWorker.Profile}
		got := follows
		if c.takesOver() {
			got = takesOver
		} else if err := c.checkKeys(); err != nil {
			got = err.Error()
		}
		require.Contains(t, got, c.want, name)
	}
}
