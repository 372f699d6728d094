package digest

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"strings"
	"testing"

	"scoutmail/internal/scout"
)

func keys() map[string]crypto.Signer {
	_, edwards, _ := ed25519.GenerateKey(nil)
	return map[string]crypto.Signer{"rsa": must(rsa.GenerateKey(rand.Reader, 2048)), "ed25519": edwards}
}

func signingWith(key crypto.Signer) Options {
	block := &pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}
	if key, ok := key.(*rsa.PrivateKey); ok {
		block = &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	}
	return Options{DKIM: DKIM{Domain: "example.com", Selector: "s1", Key: pem.EncodeToMemory(block)}}
}

// verify checks a relaxed/relaxed signature from RFC 6376 and RFC 8463, sharing no code with the signer.
func verify(raw string, key crypto.PublicKey) bool {
	head, body, _ := strings.Cut(raw, "\r\n\r\n")
	blanks := regexp.MustCompile(`(\r\n)?[ \t]+`)
	fields := map[string][]string{}
	for line := range strings.SplitSeq(blanks.ReplaceAllString(head, " "), "\r\n") {
		name, value, _ := strings.Cut(line, ":")
		name = strings.ToLower(name)
		fields[name] = append(fields[name], name+":"+strings.Join(strings.Fields(value), " "))
	}
	signature := fields["dkim-signature"][0]
	tags := map[string]string{}
	tagList := strings.ReplaceAll(strings.TrimPrefix(signature, "dkim-signature:"), " ", "")
	for tag := range strings.SplitSeq(tagList, ";") {
		name, value, _ := strings.Cut(tag, "=")
		tags[name] = value
	}

	body = strings.ReplaceAll(regexp.MustCompile(`[ \t]+`).ReplaceAllString(body, " "), " \r\n", "\r\n")
	bodyHash := sha256.Sum256([]byte(strings.TrimRight(body, "\r\n") + "\r\n"))
	if tags["bh"] != base64.StdEncoding.EncodeToString(bodyHash[:]) || tags["d"] != "example.com" || tags["s"] != "s1" {
		return false
	}
	var signed strings.Builder
	for name := range strings.SplitSeq(strings.ToLower(tags["h"]), ":") {
		if last := len(fields[name]) - 1; last >= 0 {
			signed.WriteString(fields[name][last] + "\r\n")
			fields[name] = fields[name][:last]
		}
	}
	signed.WriteString(regexp.MustCompile(`(; ?b=)[^;]*`).ReplaceAllString(signature, "$1"))
	hash, proof := sha256.Sum256([]byte(signed.String())), must(base64.StdEncoding.DecodeString(tags["b"]))
	if key, ok := key.(*rsa.PublicKey); ok {
		return rsa.VerifyPKCS1v15(key, crypto.SHA256, hash[:], proof) == nil
	}
	edwards, ok := key.(ed25519.PublicKey)
	return ok && ed25519.Verify(edwards, hash[:], proof)
}

func TestSignatureCoversBodyAndOneClickHeaders(t *testing.T) {
	for name, key := range keys() {
		for _, locale := range []scout.Locale{scout.Japanese, scout.English} {
			raw := string(must(newRenderer(t, signingWith(key)).Render(sampleMail(locale))))
			if !verify(raw, key.Public()) {
				t.Fatalf("%s: the signature does not verify:\n%s", name, raw)
			}
			for change, altered := range map[string]string{
				"opt-out URL":    strings.Replace(raw, "mail.example.com/u/", "mail.example.net/u/", 1),
				"one-click":      strings.Replace(raw, "=One-Click", "=Two-Click", 1),
				"second subject": "Subject: other\r\n" + raw,
				"body":           raw + "more\r\n",
			} {
				if verify(altered, key.Public()) {
					t.Errorf("%s: still verifies with a changed %s", name, change)
				}
			}
		}
	}
}

func BenchmarkRender(b *testing.B) {
	signers := keys()
	for _, c := range []struct {
		name string
		opts Options
	}{{"unsigned", Options{}}, {"ed25519", signingWith(signers["ed25519"])}, {"rsa2048", signingWith(signers["rsa"])}} {
		b.Run(c.name, func(b *testing.B) {
			r, m := newRenderer(b, c.opts), sampleMail(scout.Japanese)
			b.ReportAllocs()
			for b.Loop() {
				must(r.Render(m))
			}
		})
	}
}
