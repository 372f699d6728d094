package bounce

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// rule gives a cause to the failures that have one of its statuses and one of its phrases. Either list may be empty.
type rule struct {
	cause Cause
	// A status that ends with a dot stands for all that start so.
	statuses []string
	phrases  func() *regexp.Regexp
	// mayBeFilter marks words that some servers also use when a live mailbox's filter refuses a mail.
	mayBeFilter bool
	// final marks words that hold even beside a temporary status.
	final bool
}

func (r rule) matches(status, words string) bool {
	covers := func(own string) bool {
		return own == status || strings.HasSuffix(own, ".") && strings.HasPrefix(status, own)
	}
	if len(r.statuses) > 0 && !slices.ContainsFunc(r.statuses, covers) {
		return false
	}
	return r.phrases == nil || r.phrases().MatchString(words)
}

// anyOf compiles patterns for the text that plainWords returns. It waits until they are needed, since most commands
// classify nothing.
func anyOf(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) })
}

const (
	mailbox = `(user|user ?name|userid|recipient|mail ?box|account|address|addressee|alias|local.?part)s?`
	domain  = `(domain|host|domain name|host ?name)`
	absent  = `(not found|unknown|(does ?n[o']?t|do not|not) exists?|no longer exists|` +
		`(could|can) ?n[o']?t be found|(was|is)n't found)`
)

// rules are tried in order, and the first that matches gives the cause. Words come before statuses, because servers
// often give a wrong status. Every other cause comes before a dead address.
var rules = []rule{
	// These providers report a dead mailbox in words or codes that otherwise mean a policy.
	{cause: NoSuchMailbox, statuses: []string{"5.4.1"}, phrases: anyOf(`address rejected: access denied`)}, // Microsoft
	{cause: NoSuchMailbox, statuses: []string{"5.7.1"}, phrases: anyOf(`no such user!`)},                   // Yandex
	{cause: NoSuchMailbox, phrases: anyOf(
		`this user doesn't have an? (\S+ )?account`, `disabled or discontinued`, // Yahoo and Yahoo! JAPAN
		`resolver\.adr\.(ex)?recip(ient)?notfound`, // Exchange
	)},

	// Postfix reports an unknown sender at RCPT TO, in the words and codes of an unknown recipient.
	{cause: SenderRefused, statuses: []string{"5.1.7", "5.1.8", "5.4.5"}},
	{cause: SenderRefused, phrases: anyOf(
		`sender('s)? (email )?(address|domain|verif|rejected|refused|denied|unknown|is |was |not )`,
		`(unknown|invalid|bad|unroute?able|verify|domain of) sender`, `from:? (address|domain|header)`,
		`(after|in reply to|response to) (pipelined )?mail from`, `envelope sender`, `return.path`,
		`relay(ing)? (access |is )?(denied|not|prohibited)`, `(not \w+|unable) to relay`, `(not|n't|no) relay`,
		`rcpthosts`, `your account (is|has been)`, `not verified`, `sending (quota|limit)`,
		`\b(helo|ehlo) (command|name|host)`, `client host`, `reverse (dns|lookup|hostname)`, `\b(ptr|rdns)\b`,
		`\byour (sending )?(domain|host|server)\b`, `\bin (the |message )?(mail from|header)`, `invalid dns`,
	)},

	{cause: MailboxFull, statuses: []string{"5.2.2", "4.2.2"}},
	{cause: MailboxFull, phrases: anyOf(
		`(box|folder|disk|storage|account) ?(is |was )?full`, `over ?(the |their |its )?(allowed )?quota`,
		`quota (exceed|violation|full|limit)`, `exceed\w* (\w+ ){0,3}(quota|storage)`, `out of storage`,
		`insufficient (\w+ )?(space|storage)`, `not enough (\w+ )?space`, `mailbox (size|exceed)`,
		`容量|(ボックス|box)が(いっぱい|一杯)`, `переполнен`, `postfach (ist )?voll`,
	)},
	{cause: Undeliverable, phrases: anyOf(`too many hops`)},
	{cause: RateLimited, phrases: anyOf(
		`rate.?limit`, `too (many|much|quickly|fast|frequent)`, `at a rate`, `throttl`, `\bfrequency`,
		`(connection|message|mail|hourly|daily|receiving) (rate|limit)`, `limit (exceeded|reached)`,
		`(unusual|sending) rate`, `rate exceeded`, `slow down`, `(high|excessive|unusual) (\w+ )?volume`,
		`gr[ae]y.?list`, `送信(数|通数|量)`,
	)},
	{cause: Filtered, phrases: anyOf(
		`(recipient|user)('s)? (preference|setting|filter)`, `(blocked|rejected|refused) by (the )?(recipient|user)\b`,
		`resolver\.rst\.`, `not accepting (mail|messages) from`, `受信(を)?拒否|拒否設定|指定受信|フィルタ`,
	)},
	{cause: Policy, phrases: anyOf(
		`\bspam`, `\bpolic(y|ies)`, `\bblocked`, `(block|black|deny).?list`, `\b(dns|r)bl\b`, `reputation`,
		`unsolicited`, `\bbanned`, `\babuse`, `virus`, `malware`, `phishing`, `\b(spf|dkim|dmarc)\b`,
		`authenticat`, `(not |un)authori[sz]ed`, `access denied`, `have permission`, `not (allowed|permitted)`,
		`prohibit`, `content (rejected|refused|filter|not )`, `security`, `starttls`, `\byour ip\b`, `\bjunk`,
		`\bbulk (e?mail|message)`, `complaints`, `(\bis|\bare|been|:) listed (at|in|on|by)\b`, `迷惑メール|ポリシー`, `спам`,
	)},
	{cause: Policy, statuses: []string{"5.7.", "4.7."}},

	// 5.2.1 alone is also used for rate limits.
	{cause: NoSuchMailbox, statuses: []string{"5.2.1"}, phrases: anyOf(
		`tried to reach is (disabled|inactive)`, `^[^a-z]*(smtp; )?[^a-z]*`+mailbox+` (is )?(disabled|inactive)`,
	)},
	{cause: MailboxSuspended, phrases: anyOf(
		mailbox+`\)? (is |was |has been )?(currently |temporarily )?`+
			`(disabled|inactive|suspended|locked|frozen|deactivated|limited|expired)`,
		`(disabled|inactive|suspended) `+mailbox, `(利用|使用)(を)?(停止|休止)`,
	)},
	{cause: Undeliverable, phrases: anyOf(
		`temporar(y|ily)`, `(not found, try again|try again later)`,
		`timed? ?out\b`, `(message|delivery time|queue) ?\.?expired`,
		`queue too long`, `connection (refused|reset)`, `\bloop(s|ing|ed)?\b`, `hop count`, `too (large|big)`,
		`size (limit|exceed)`, `servfail`, `(configuration|system|internal) (error|problem)`, `一時的`,
	)},

	// Gmail gives a temporary status even to a domain that does not exist, or has neither a mail server nor an address.
	{cause: NoSuchDomain, final: true, phrases: anyOf(
		`responded with code nxdomain`, `type 'a' lookup of had no relevant answers`,
	)},
	{cause: NoSuchDomain, statuses: []string{"5.3.2"}, phrases: anyOf(`does not accept mail`)},
	{cause: NoSuchDomain, statuses: []string{"5.1.2"}},
	{cause: NoSuchDomain, phrases: anyOf(
		domain+`:? (name )?(is |was )?`+absent, `(unknown|invalid|no such|non-?existent|illegal) `+domain,
		`(couldn't|could not|unable to|cannot) (find|resolve) (any |the |a )?(recipient )?(`+domain+`|mail exchanger)`,
		`nxdomain`, `null ?mx`, `no (mx|smtp service|mail exchanger)`, `(domain|host|server) does not accept mail`,
		`accepts no mail`, `name or service not known`, `unroute?able (mail )?domain`,
		`(ドメイン|ホスト)名?(が|は)(存在しません|見つかりません|不明)`,
	)},
	{cause: NoSuchMailbox, mayBeFilter: true, phrases: anyOf(`user (is )?unknown`, `unknown user`)},
	{cause: NoSuchMailbox, phrases: anyOf(
		mailbox+`[ :'"()]*(name )?(is |was |you entered |that you tried to reach )?`+absent,
		`(unknown|invalid|no such|non-?existent|bad|illegal) (local |virtual |destination |email |final delivery )*`+
			mailbox+`\b`,
		mailbox+` (name )?(is )?(invalid|not (recogni[sz]ed|known|listed|valid|registered))`,
		`no `+mailbox+` (found|here|by that name|with that name)`, `not a valid `+mailbox, `no valid recipient`,
		`(couldn't|could not|unable to|cannot) (find|locate) (the |a )?`+mailbox, `no such (person|object)`,
		`not our customer`, `wasn't found at`, `not listed in .{0,30}(directory|address book)`,
		mailbox+` (has moved|(is |has been )?(no longer (\w+ )?(valid|active|available|in use|server)|deleted|closed))`,
		`action not taken: mailbox unavailable`, // Outlook.com and GMX
		`(ユーザー?|アドレス|宛先|あて先|アカウント|ボックス)(名)?(が|は)(存在しません|存在しない(ため|。)|見つかりません)`,
		`(宛先|あて先|ユーザー?)不明`, `ディレクトリ.{0,8}(ありません|見つかりません)`,
		`(empfänger|benutzer) (ist )?(unbekannt|nicht gefunden)`, `(destinataire|utilisateur) inconnu`,
		`(пользователь|ящик|адрес) не (найден|существует)`,
	)},
	{cause: NoSuchMailbox, statuses: []string{"5.1.0", "5.4.1"}, phrases: anyOf(`address rejected`)},
	{cause: NoSuchMailbox, statuses: []string{"5.1.1", "5.1.3", "5.1.6", "5.1.10"}},
	{cause: NoRoute, statuses: []string{"5.4.4"}},
	{cause: NoRoute, phrases: anyOf(`unroute?able address`)},
	{cause: Undeliverable, statuses: []string{"5.2.3", "5.3.4", "5.4.6", "5.4.7", "5.6."}},
}
