package secret

import (
	"path"
	"slices"
	"strings"
)

// File reports whether a file's name, or that of its folder, says that it is a credential.
func File(file string) bool {
	name := path.Base(file)
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	list := words(name)
	has := func(some string) bool {
		return slices.ContainsFunc(list, func(word string) bool { return among(word, some) })
	}
	switch {
	case len(list) == 0 || isSource(name) || among(extension, " pub crt lock pid sock png svg so dylib jar "):
		return false
	case has(" public truststore cacerts debug example sample template schema added "):
		return false
	case among(extension, " key p8 p12 pfx jks kdbx ppk keytab "),
		has(" credentials creds secret secrets token password passwords passwd cookies cookiejar binarycookies" +
			" wallet keystore keychain keyring mnemonic netrc pgpass authinfo apikey accesstoken authtoken "),
		among(strings.ToLower(strings.TrimPrefix(path.Base(path.Dir(file)), ".")), " credentials secrets tokens wallets keystore keyrings "),
		strings.EqualFold(name, "Login Data"):
		return true
	}
	// These words also name the settings of a feature, as in keys.toml and history.conf.
	if among(extension, " json jsonl txt db sqlite sqlite3 dat bin ") && len(list) > 1 {
		list = list[:len(list)-1]
	}
	return among(list[len(list)-1], " auth oauth credential tokens cookie key keys logins history histfile zhistory rhistory ")
}

// isSource reports whether a file is code or prose. Shell scripts count as settings.
func isSource(file string) bool {
	return among(strings.TrimPrefix(path.Ext(file), "."), " c cc cpp cs css dart el ex go h hpp hs html java js jsx cjs mjs kt lua"+
		" md php pl pm py pyc pyi rb rs rst scala swift ts tsx vim ")
}

// A strength is how surely the name of a key says that its value is a secret.
type strength int

const (
	none   strength = iota
	weak            // only a value that looks generated is one: "key", "auth"
	strong          // any literal is: "password", "api_key"
)

func keyStrength(name string) strength {
	if !mayBeKey(name) {
		return none
	}
	list := words(name)
	last, before := list[len(list)-1], ""
	if len(list) > 1 {
		before = list[len(list)-2]
	}
	switch {
	case among(last, " file path dir url uri endpoint host command cmd helper program type name id env var sock fingerprint format "),
		among(before, " public pub publishable host cache gpg default ") && last == "key",
		name == "PWD", strings.EqualFold(name, "signingKey"): // git's is the id of a key
		return none
	case isSecretWord(last), among(last, " pass pwd pw psk "),
		last == "key" && among(before, " api access secret private license encryption master auth app client account shared "):
		return strong
	case slices.ContainsFunc(list, func(word string) bool {
		word = strings.TrimSuffix(word, "s")
		return isSecretWord(word) || among(word, " key auth oauth authorization pat cookie credential cred jwt bearer ")
	}):
		return weak
	}
	return none
}

func isSecretWord(word string) bool {
	return slices.ContainsFunc([]string{
		"token", "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "requirepass",
	}, func(end string) bool { return strings.HasSuffix(word, end) })
}

// mayBeKey is a quick test that every name with some strength passes.
func mayBeKey(name string) bool {
	var last uint32 // three letters
	for i := range len(name) {
		switch last = last<<8&0xffffff | uint32(name[i]|0x20); last {
		case 't'<<16 | 'o'<<8 | 'k', 's'<<16 | 'e'<<8 | 'c', 'p'<<16 | 'a'<<8 | 's', 'k'<<16 | 'e'<<8 | 'y',
			'u'<<16 | 't'<<8 | 'h', 'p'<<16 | 'a'<<8 | 't', 'o'<<16 | 'k'<<8 | 'i', 'c'<<16 | 'r'<<8 | 'e',
			'p'<<16 | 's'<<8 | 'k', 'j'<<16 | 'w'<<8 | 't', 'b'<<16 | 'e'<<8 | 'a':
			return true
		}
		if last&0xffff == 'p'<<8|'w' {
			return true
		}
	}
	return false
}

// admits reports whether a value is a secret under a key of this strength.
func (s strength) admits(value string) bool {
	return s != none && isLiteral(value) && (s == strong || looksGenerated(value) && !strings.ContainsAny(value, " \t"))
}
