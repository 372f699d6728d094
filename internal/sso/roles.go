package sso

import (
	"cmp"
	"encoding/json"
	"strings"

	"scoutmail/internal/scout"
)

// Roles says who gets which role. Someone whom it names several times gets the highest, and anyone else gets none.
type Roles struct {
	// Accounts is by "name@example.com" or "@example.com", both in lower case, or by "sub:" and the provider's id.
	Accounts map[string]scout.Access
	// Claim names a claim that holds one text or a list, and Values is by those texts.
	Claim  string
	Values map[string]scout.Access
}

func (r Roles) accountOf(said claims) scout.Account {
	subject := "sub:" + said.text("sub")
	given := []scout.Access{r.Accounts[subject]}
	name := said.verifiedEmail()
	if name != "" {
		given = append(given, r.Accounts[name], r.Accounts[name[strings.LastIndex(name, "@"):]])
	} else {
		// People can often choose these names themselves, so only the provider's id tells them apart.
		name = strings.TrimSpace(subject + " " + cmp.Or(said.text("email"), said.text("preferred_username")))
	}
	for _, value := range said.texts(r.Claim) {
		given = append(given, r.Values[value])
	}
	account := scout.Account{Name: strings.ToValidUTF8(name[:min(len(name), scout.MaxAccountName)], "")}
	for _, role := range given {
		if role != "" && !account.Role.Allows(role) {
			account.Role = role
		}
	}
	return account
}

// canDecide reports whether the claims have all that accountOf looks for.
func (r Roles) canDecide(said claims) bool {
	return said.verifiedEmail() != "" && (r.Claim == "" || said.texts(r.Claim) != nil)
}

// claims are what a provider says about someone. Providers differ in their types, and a value of an unexpected
// type counts as missing.
type claims map[string]json.RawMessage

func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c[name], &text)
	return text
}

// texts reads a claim that is one text or a list. A dot leads into an object, unless a claim has the whole name.
func (c claims) texts(name string) (texts []string) {
	if outer, rest, dotted := strings.Cut(name, "."); dotted && c[name] == nil {
		var inner claims
		_ = json.Unmarshal(c[outer], &inner)
		return inner.texts(rest)
	}
	if text := c.text(name); text != "" {
		return []string{text}
	}
	_ = json.Unmarshal(c[name], &texts)
	return texts
}

// verifiedEmail returns the address in lower case, or "" unless the provider has checked that it is theirs.
func (c claims) verifiedEmail() string {
	// Some providers put the value in quotes.
	verified := strings.Trim(string(c["email_verified"]), `"`) == "true"
	if email := c.text("email"); verified && strings.Contains(email, "@") {
		return strings.ToLower(email)
	}
	return ""
}
