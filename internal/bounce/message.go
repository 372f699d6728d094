package bounce

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
)

// MaxBytes is the size of the largest message, or batch of events, that is read.
const MaxBytes = 4 << 20

// ParseMessage reads a returned message: a DSN (RFC 3464), an ARF report (RFC 5965), or a server's own words.
// It fails only if the input is no mail message at all.
func ParseMessage(raw []byte) (Report, error) {
	if !bytes.Contains(raw, []byte("\n")) {
		raw = bytes.ReplaceAll(raw, []byte("\r"), []byte("\n"))
	}
	p, err := readParts(raw)
	if err != nil {
		return Report{}, err
	}
	report := p.report()
	report.Fingerprint = xxhash.Sum64(raw)
	// The return address is in the message's own header, where its server has written the recipient.
	for _, text := range slices.Concat([]string{p.headerText()}, p.fields, p.attached, p.notices) {
		report.search(text)
	}
	// A part that could not be decoded may still quote the mail.
	report.search(softBreaks.Replace(readText(bytes.NewReader(raw))))
	return report, nil
}

var softBreaks = strings.NewReplacer("=\n", "")

// Addresses returns every address that can be read in a message, or in any other text.
func Addresses(raw []byte) []string {
	texts := []string{string(raw)}
	if p, err := readParts(raw); err == nil {
		texts = slices.Concat(texts, p.fields, p.attached, p.notices)
	}
	// Old docomo and au addresses have their local part in double quotes, and gateways write 550-'address.
	text := strings.NewReplacer(`"@`, "@", "-'", " ").Replace(strings.Join(texts, "\n"))
	found := anyAddress.FindAllString(strings.ToLower(text), -1)
	for i, address := range found {
		found[i] = strings.TrimLeft(address, "'.-")
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (p *parts) headerText() string {
	var text strings.Builder
	for fields := p.header.Fields(); fields.Next(); {
		text.WriteString(fields.Key() + ": " + fields.Value() + "\n")
	}
	return text.String()
}

var (
	serverName = anyOf(`mailer.?daemon`, `post.?master`, `mail.? ?delivery`, `mail administrator`, `^\W*$`,
		`system administrator`, `microsoftexchange`)
	failureSubject = anyOf(`undeliver`, `returned mail`, `return(ed)? to sender`, `failure notice`, `non.?delivery`,
		`deliver\w* (status|fail|problem|error|report|notification|has failed)`, `(not|n't) (be )?delivered`,
		`(mail|message) (system )?(error|failure)`, `error sending`, `unable to deliver`, `failed (mail|delivery)`,
		`unzustellbar`, `non remis`, `не доставлен`, `配信(不能|エラー|でき|失敗)|送信(エラー|でき|失敗)|エラー通知|不達`)
	// failureWords tell a bounce from an ordinary mailbox, as au's and some gateways' are.
	failureWords = anyOf(`could not be delivered to`, `did not reach the following`,
		`unable to deliver (your )?message`, `エラーのため送信できません`)
	personalSubject = anyOf(`^\s*(re|fwd?|aw|wg|返信|転送)\s*[:：]`)
	autoReply       = anyOf(`^\W*(auto(matic)?.?(reply|response)|out of (the )?office|自動(返信|応答)|不在)`)

	complaintSubject = anyOf(`^complaint about message`, `feedback report`, `^(abuse|spam) (report|complaint)`)
	delaySubject     = anyOf(`\bdelay`, `^warning`, `遅延`)
	delayWords       = anyOf(`warning (message )?only`, `only a (temporary failure|warning)`, `has been delayed`,
		`is delayed`, `not yet been delivered`, `(do not|don't|no) need to (re-?send|send it again)`,
		`will (be retried|retry|keep trying|continue)`, `再送を(試み|続け)`)
	successWords = anyOf(`successful(ly)? (mail )?(deliver|relay)`, `delivered successfully`, `\(success\)`,
		`\(relay\)`, `has been delivered`, `delivery to these recipients or groups is complete`, `return receipt`)

	feedbackField = regexp.MustCompile(`(?im)^Feedback-Type:\s*([\w-]+)`)
)

func (p *parts) report() Report {
	subject := strings.ToLower(p.text("Subject"))
	notice := p.notice()
	words := plainWords(notice)
	fromServer := p.fromServer(subject, words)
	fields := strings.Join(p.fields, "\n\n")
	if fields == "" && fromServer {
		// Some servers put the fields in their text, or give their part the wrong type.
		fields = strings.Join(p.notices, "\n\n")
	}
	if kind, found := p.feedback(fields, subject); found {
		return Report{Kind: kind}
	}
	if report, found := p.mailedEvent(); found {
		return report
	}
	if statuses := readStatuses(fields); len(statuses) > 0 {
		return mostSerious(statuses, notice)
	}
	report := Report{Kind: scout.NotAReport, Recipient: addressIn(p.text("X-Failed-Recipients"))}
	if !fromServer {
		return report
	}
	switch both, cause := subject+" "+words, causeOf(Failure{}, notice); {
	case delaySubject().MatchString(ownSubject(subject)), delayWords().MatchString(words):
		report.Kind = scout.Delayed
	case !cause.Dead() && successWords().MatchString(both) && !replyCode.MatchString(notice):
	case cause != Unclear, report.Recipient != "", failureSubject().MatchString(both):
		// Without any of these, it may be a postmaster who writes about something else.
		report.fail(cause)
	}
	return report
}

// ownSubject leaves out our mail's subject, which servers repeat after a colon.
func ownSubject(subject string) string {
	own, _, _ := strings.Cut(strings.ReplaceAll(subject, "：", ":"), ":")
	return own
}

// fromServer reports whether a mail server wrote the message. A person's words must never be read as a cause.
func (p *parts) fromServer(subject, words string) bool {
	switch {
	case autoReply().MatchString(subject):
		return false
	case len(p.fields) > 0, p.header.Has("X-Failed-Recipients"):
		return true
	case p.header.Has("From") && serverName().MatchString(strings.ToLower(p.text("From"))):
		return true
	case personalSubject().MatchString(subject):
		return false
	}
	returnPath := strings.ToLower(p.text("Return-Path"))
	noReturnPath := returnPath != "" && serverName().MatchString(returnPath)
	return failureSubject().MatchString(ownSubject(subject)) || noReturnPath && failureWords().MatchString(words)
}

// feedback finds a complaint. Outlook.com and some others send only the mail, with a field or a subject of their own.
func (p *parts) feedback(fields, subject string) (kind scout.ReportKind, found bool) {
	// A reply repeats our subject, in which a job's title may have the same words.
	announced := complaintSubject().MatchString(ownSubject(subject)) && !autoReply().MatchString(subject)
	if announced || strings.Contains(p.text("Content-Type"), "feedback-report") {
		fields += "\n" + strings.Join(p.notices, "\n")
	}
	if field := feedbackField.FindStringSubmatch(fields); field != nil {
		return feedbackKind(field[1]), true
	}
	marked := p.header.Has("X-HmXmrOriginalRecipient") ||
		len(p.attached) > 0 && strings.Contains(strings.ToLower(p.attached[0]), "x-hmxmroriginalrecipient:")
	return scout.Complained, marked || announced
}

// mailedEvent reads an event of SES that SNS has sent by mail. A server may have broken its long line with a "!".
func (p *parts) mailedEvent() (report Report, found bool) {
	if len(p.notices) == 0 || !strings.HasPrefix(strings.TrimSpace(p.notices[0]), "{") {
		return Report{}, false
	}
	text := strings.ReplaceAll(p.notices[0], "!\n ", "")
	events, err := SES.Parse([]byte(text[:strings.LastIndex(text, "}")+1]))
	if err != nil || len(events.Reports) == 0 {
		return Report{}, false
	}
	return events.Reports[0], true
}

var (
	// An indented Message-ID is part of a summary, which some servers put before the cause.
	originalStart = regexp.MustCompile(`(?im)^(> ?| )?(Received|Return-Path|DKIM-Signature|Message-ID):`)
	quotedSubject = regexp.MustCompile(`(?im)^[>\s]*(Subject|From|件名)\s*[:：].*$`)
)

// notice returns the server's own words. It leaves out the original mail, where a job's title could pass for a cause.
func (p *parts) notice() string {
	var own []string
	for _, text := range p.notices {
		if start := originalStart.FindStringIndex(text); start != nil {
			text = text[:start[0]]
		}
		own = append(own, quotedSubject.ReplaceAllString(text, ""))
	}
	notice := strings.Join(own, "\n\n")
	return notice[:min(len(notice), 4*maxFailureBytes)]
}

var (
	afterData = regexp.MustCompile(`(?i)end\s+of\s+data|after\s+I\s+sent\s+the\s+message|>>>\s*(DATA|\.)\s|` +
		`\(state\s+1[78]\)|(?:after|to|final|command:?)\s+DATA\b|\[BODY\]`)
	// With pipelining, Sendmail shows a recipient's refusal after DATA, and then the refusal of DATA itself.
	dataRefused = regexp.MustCompile(`(?i)<<< 5(03|54) .*(rcpt|recipient)`)
)

// causeOf classifies the most exact words first: a diagnostic, then the replies that a notice quotes, and then all of
// the notice. Many notices end with general advice, which mentions every cause.
func causeOf(f Failure, notice string) Cause {
	f.AfterData = afterData.MatchString(f.Text+"\n"+notice) && !dataRefused.MatchString(notice)
	for _, text := range []string{f.Text, quotedReplies(notice), notice} {
		if strings.TrimSpace(text) == "" {
			continue
		}
		if cause := Classify(Failure{Status: f.Status, Text: text, AfterData: f.AfterData}); cause != Unclear {
			return cause
		}
	}
	return Classify(f)
}

// quotedReplies returns the paragraph of the first SMTP reply in a notice, from the reply's line on.
func quotedReplies(notice string) string {
	code := replyCode.FindStringSubmatchIndex(notice)
	if code == nil {
		return ""
	}
	start := strings.LastIndex(notice[:code[2]], "\n") + 1
	paragraph, _, _ := strings.Cut(notice[start:], "\n\n")
	// Exim names the step on the line before.
	before := notice[strings.LastIndex(notice[:max(start-1, 0)], "\n")+1 : start]
	if !strings.Contains(before, "MAIL FROM") {
		before = ""
	}
	return before + paragraph
}

// mostSerious returns the worst result in a DSN. A mail has one recipient, but a forwarder may have added more.
func mostSerious(statuses []recipientStatus, notice string) Report {
	order := []scout.ReportKind{scout.NotAReport, scout.Delivered, scout.Delayed, scout.SoftBounce, scout.HardBounce}
	reports := make([]Report, len(statuses))
	for i, status := range statuses {
		reports[i] = status.report(notice)
	}
	return slices.MaxFunc(reports, func(a, b Report) int {
		return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
	})
}
