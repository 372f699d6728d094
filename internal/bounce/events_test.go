package bounce

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestEachProvidersEvents(t *testing.T) {
	const hard, soft, none = scout.HardBounce, scout.SoftBounce, scout.NotAReport
	ses := func(bounceType, subType, diagnostic string) string {
		return fmt.Sprintf(`{"eventType":"Bounce","bounce":{"bounceType":%q,"bounceSubType":%q,
			"bouncedRecipients":[{"emailAddress":"a@example.net","diagnosticCode":%q}]}}`,
			bounceType, subType, diagnostic)
	}
	sesComplaint := func(feedbackType string) string {
		return `{"notificationType":"Complaint","mail":{"timestamp":"2018-10-08T14:05:45 +0000"},"complaint":
			{"complaintFeedbackType":` + feedbackType + `,"complainedRecipients":[{"emailAddress":"a@example.net"}]}}`
	}
	inSNS := func(event string) string {
		text, err := json.Marshal(event)
		require.NoError(t, err)
		return `{"Type":"Notification","Message":` + string(text) + `}`
	}
	sendGrid := func(event, bounceType, why string) string {
		return fmt.Sprintf(`[{"event":%q,"type":%q,"reason":%q,"status":"5.0.0"}]`, event, bounceType, why)
	}
	postmark := func(bounceType, details string) string {
		return fmt.Sprintf(`{"RecordType":"Bounce","Type":%q,"Details":%q}`, bounceType, details)
	}
	mailgun := func(severity, why, message string) string {
		return fmt.Sprintf(`{"event-data":{"event":"failed","severity":%q,"reason":%q,"timestamp":1.5e9,
			"delivery-status":{"code":550,"message":%q}}}`, severity, why, message)
	}
	for _, c := range []struct {
		provider Provider
		body     string
		want     scout.ReportKind
	}{
		{SES, ses("Permanent", "General", ""), hard},
		{SES, inSNS(ses("Permanent", "General", "smtp; 550 5.1.1 user unknown")), hard},
		{SES, ses("Permanent", "General", "smtp; 550 5.7.1 Blocked"), soft},
		{SES, ses("Permanent", "OnAccountSuppressionList", "It is on the list for your account"), hard},
		{SES, ses("Transient", "General", "smtp; 550 5.4.4 Invalid domain"), hard},
		{SES, ses("Transient", "MailboxFull", ""), soft},
		{SES, ses("Transient", "General", ""), none},
		{SES, sesComplaint(`null`), scout.Complained},
		{SES, sesComplaint(`"not-spam"`), none},
		{SES, `{"eventType":"DeliveryDelay"}`, scout.Delayed},
		{SES, `{"eventType":"SomethingNew"}`, none},
		{SES, inSNS("Successfully validated SNS topic."), none},
		{SES, `{"Type":"UnsubscribeConfirmation","SubscribeURL":"https://sns.example/"}`, none},

		{SendGrid, sendGrid("bounce", "bounce", "500 unknown recipient"), hard},
		{SendGrid, sendGrid("bounce", "bounce", "550 Rate limit exceeded"), soft},
		{SendGrid, sendGrid("bounce", "blocked", "550 No"), soft},
		{SendGrid, sendGrid("bounce", "blocked", "500 unknown recipient"), soft},
		{SendGrid, sendGrid("bounce", "blocked", "554 This user doesn't have a yahoo.co.jp account"), hard},
		{SendGrid, sendGrid("dropped", "", "Bounced Address"), hard},
		{SendGrid, sendGrid("dropped", "", "Invalid SMTPAPI header"), soft},
		{SendGrid, sendGrid("deferred", "", ""), scout.Delayed},
		{SendGrid, sendGrid("spamreport", "", ""), scout.Complained},
		{SendGrid, sendGrid("unsubscribe", "", ""), scout.Unsubscribed},
		{SendGrid, sendGrid("open", "", ""), none},

		{Postmark, postmark("HardBounce", "Test bounce details"), hard},
		{Postmark, postmark("HardBounce", "smtp;550 5.7.1 Refused by policy"), soft},
		{Postmark, postmark("SoftBounce", ""), soft},
		{Postmark, postmark("SpamNotification", ""), soft},
		{Postmark, postmark("SMTPApiError", ""), soft},
		{Postmark, postmark("Transient", ""), scout.Delayed},
		{Postmark, postmark("AutoResponder", "user unknown"), none},
		{Postmark, `{"RecordType":"SpamComplaint"}`, scout.Complained},
		{Postmark, `{"RecordType":"SubscriptionChange","SuppressSending":false,"SuppressionReason":null}`, none},

		{Mailgun, mailgun("permanent", "bounce", "No"), hard},
		{Mailgun, mailgun("permanent", "generic", "5.1.1 No such user"), hard},
		{Mailgun, mailgun("permanent", "generic", "No"), soft},
		{Mailgun, mailgun("permanent", "", "No"), hard},
		{Mailgun, mailgun("permanent", "suppress-bounce", ""), hard},
		{Mailgun, mailgun("permanent", "old", "User unknown"), soft},
		{Mailgun, mailgun("temporary", "generic", "User unknown"), scout.Delayed},
		{Mailgun, `{"event-data":{"event":"complained"}}`, scout.Complained},
	} {
		events, err := c.provider.Parse([]byte(c.body))
		require.NoError(t, err, c.body)
		require.Len(t, events.Reports, 1, c.body)
		assert.Equal(t, c.want, events.Reports[0].Kind, c.body)
	}
}

func TestWhatIsNoEventIsRefused(t *testing.T) {
	for _, provider := range Providers {
		for _, body := range []string{"", "{", "[", "{}", "null", `"taro"`, `[1]`, `{"type":7,"name":"taro"}`} {
			_, err := provider.Parse([]byte(body))
			require.Error(t, err, "%s: %s", provider.Name, body)
			assert.NotContains(t, err.Error(), "taro")
		}
	}
}
