package main

import (
	"context"
	"fmt"
	"net"

	"scoutmail/internal/config"
)

// ports keeps a long-running command's ports open until it is stopped. While it takes up new settings, connections
// wait there and are not refused.
type ports struct {
	open map[config.Value]*net.TCPListener
	// closeAtStop closes a listener when the command is stopped.
	closeAtStop func(net.Listener)
}

func newPorts(ctx context.Context) *ports {
	return &ports{
		open:        map[config.Value]*net.TCPListener{},
		closeAtStop: func(listener net.Listener) { context.AfterFunc(ctx, func() { _ = listener.Close() }) },
	}
}

// listen returns a listener that can be closed without closing the port. With no ports, it is a plain one.
func (p *ports) listen(addr config.Value) (net.Listener, error) {
	if p == nil {
		return net.Listen("tcp", addr.Text)
	}
	if p.open[addr] == nil {
		listener, err := net.Listen("tcp", addr.Text)
		if err != nil {
			return nil, err
		}
		p.open[addr] = listener.(*net.TCPListener)
		p.closeAtStop(listener)
	}
	file, err := p.open[addr].File()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

func (a *app) listen(addr config.Value) (net.Listener, error) {
	listener, err := a.ports.listen(addr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --%s or %s", err, addr.Name, addr.Env())
	}
	a.closers = append(a.closers, func() { _ = listener.Close() })
	return listener, nil
}
