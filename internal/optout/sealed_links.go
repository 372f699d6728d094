package optout

import "slices"

// Seal returns a link, under a path such as /c/, that carries a secret. Only Unseal with that path can read it.
func (l *Links) Seal(path string, plain []byte) string {
	return l.base.String() + path + tokenEncoding.EncodeToString(l.keys[0].Seal(nil, nil, plain, []byte(path)))
}

// Unseal returns what the token of a link from Seal carries.
func (l *Links) Unseal(path, token string) ([]byte, error) { return l.unseal(token, []byte(path)) }

func (l *Links) unseal(token string, purpose []byte) ([]byte, error) {
	sealed, err := tokenEncoding.DecodeString(token)
	if err != nil {
		return nil, errBadToken
	}
	for _, key := range l.keys {
		if plain, err := key.Open(nil, nil, sealed, purpose); err == nil {
			return plain, nil
		}
	}
	return nil, errBadToken
}

// Prefixes returns what may come before a link's path: the public URL's own path, or nothing if a proxy strips that.
func (l *Links) Prefixes() []string { return slices.Compact([]string{"", l.base.EscapedPath()}) }
