package setup

import "golang.org/x/sys/unix"

func features() []string {
	release, err := unix.Sysctl("kern.osproductversion")
	if err != nil {
		return []string{"Seatbelt"}
	}
	return []string{"Seatbelt on macOS " + release}
}
