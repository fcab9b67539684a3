package prompt

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// The service of freedesktop.org's Desktop Notifications Specification.
const (
	service     = "org.freedesktop.Notifications"
	servicePath = "/org/freedesktop/Notifications"

	critical  byte   = 2 // an urgency: the notification stays until it is answered
	dismissed uint32 = 2 // a reason for closing: the person did it
)

// busWait is how long a desktop may take to say that it is there.
const busWait = 3 * time.Second

var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// notifications is a connection to the one process that shows them.
type notifications struct {
	conn *dbus.Conn
	// owner is its unique name. Any peer can send a signal, but the bus names the sender.
	owner  string
	markup bool
}

func openNotifications(ctx context.Context) (Desktop, error) {
	ctx, cancel := context.WithTimeout(ctx, busWait)
	defer cancel()
	conn, err := dialBus(ctx)
	if err != nil {
		return nil, err
	}
	n := &notifications{conn: conn}
	if err := n.identify(ctx); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

func (n *notifications) identify(ctx context.Context) error {
	var capabilities []string
	// This starts the service, if the bus does so on demand.
	if err := n.conn.Object(service, servicePath).CallWithContext(ctx, service+".GetCapabilities", 0).Store(&capabilities); err != nil {
		return err
	}
	if !slices.Contains(capabilities, "actions") || !slices.Contains(capabilities, "body") {
		return errors.New("notifications here have no buttons, or no text")
	}
	n.markup = slices.Contains(capabilities, "body-markup")
	bus := n.conn.BusObject()
	if err := bus.CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Store(&n.owner); err != nil {
		return err
	}
	var pid uint32
	if err := bus.CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, n.owner).Store(&pid); err != nil {
		return err
	}
	if err := checkUnfenced(int(pid)); err != nil {
		return err
	}
	return n.conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(n.owner), dbus.WithMatchInterface(service))
}

func (n *notifications) Ask(ctx context.Context, q Question) Answer {
	p := q.layOut(room{lines: 8, characters: 500})
	signals := make(chan *dbus.Signal, 16)
	n.conn.Signal(signals)
	defer n.conn.RemoveSignal(signals)
	id, err := n.show(ctx, p)
	if err != nil {
		return Unanswered
	}
	defer n.withdraw(ctx, id)
	for {
		select {
		case <-ctx.Done():
			return Unanswered
		case signal, open := <-signals:
			switch {
			case !open:
				return Unanswered
			case signal.Sender != n.owner || len(signal.Body) != 2 || signal.Body[0] != id:
			case signal.Name == service+".ActionInvoked":
				label, _ := signal.Body[1].(string)
				return p.pressed(label)
			case signal.Name == service+".NotificationClosed" && signal.Body[1] == dismissed:
				return Deny
			case signal.Name == service+".NotificationClosed":
				return Unanswered
			}
		}
	}
}

func (n *notifications) show(ctx context.Context, p page) (id uint32, err error) {
	if n.markup { // a title is always plain
		p.body = escapeMarkup.Replace(p.body)
	}
	var actions []string
	for _, button := range p.buttons {
		actions = append(actions, string(button), string(button))
	}
	const replacesNone, noExpiry = uint32(0), int32(0)
	hints := map[string]dbus.Variant{"urgency": dbus.MakeVariant(critical)}
	err = n.conn.Object(n.owner, servicePath).
		CallWithContext(ctx, service+".Notify", 0, "Paddock", replacesNone, "dialog-question", p.title, p.body, actions, hints, noExpiry).Store(&id)
	return id, err
}

// withdraw takes a notification off the screen, if it is still there.
func (n *notifications) withdraw(ctx context.Context, id uint32) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second/2)
	defer cancel()
	n.conn.Object(n.owner, servicePath).CallWithContext(ctx, service+".CloseNotification", 0, id)
}

func (n *notifications) Close() { _ = n.conn.Close() }
