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
	case len(list) == 0 || isSource(name) || among(extension, " pub crt lock pid sock png svg so dylib dll jar "):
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
	login           // a user's name with a password after it is: "user"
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
	}), last == "session":
		return weak
	case among(last, " user dsn "), strings.HasPrefix(name, "BUNDLE_") && strings.Contains(name, "__"):
		return login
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
	for i := 0; i+2 <= len(name); i++ {
		letters := [3]byte{name[i] | 0x20, name[i+1] | 0x20, at(name, i+2) | 0x20}
		switch string(letters[:]) {
		case "tok", "sec", "pas", "key", "uth", "pat", "oki", "cre", "psk", "jwt", "bea", "ses", "use", "dsn", "bun":
			return true
		}
		if string(letters[:2]) == "pw" {
			return true
		}
	}
	return false
}

// admits reports whether a value is a secret under a key of this strength.
func (s strength) admits(value string) bool {
	if s == none || !isLiteral(value) || s != strong && strings.ContainsAny(value, " \t") {
		return false
	}
	if s == login {
		_, password, _ := strings.Cut(value, ":")
		password, _, _ = strings.Cut(password, "@")
		return isLiteral(password) && !Ordinary(password)
	}
	return s == strong || looksGenerated(value)
}
