package importer

import (
	"errors"

	"scoutmail/internal/scout"
)

var (
	complaintReason = anyOf(`spam|complain|abuse|junk|fbl|feedbackloop|苦情|迷惑|スパム|クレーム`)
	bounceReason    = anyOf(
		`bounc|invalid|undeliver|unknownuser|userunknown|nosuchuser|mailboxfull`,
		`^(hard|soft|cleaned|dropped)$|^[45]\d\d`,
		`バウンス|不達|不着|宛先不明|(配信|送信)(エラー|失敗|不能)|エラーメール`,
	)
	unsubscribeReason = anyOf(
		`unsub|opt(ed)?out|^(user|customer|member)?request(ed)?$|^manual(suppression)?$|^donot(contact|e?mail)$`,
		`^(stop|withdrawn)$|(配信|受信|購読|登録)(停止|解除|拒否)|オプトアウト|^(停止|解除|退会|本人希望|本人の希望)$`,
	)
	// noStopReason is a provider's event that asks for no stop, from a log that was exported whole.
	noStopReason = anyOf(`^(delivered|delivery|sent|processed|open(ed)?|click(ed)?|(group)?(re)?subscribed?|active)$`)
)

// parseReason reads a provider's or a person's words. Words that it does not know may describe a complaint, so
// they count as one: the opt-out is kept, and no later consent lifts it unseen.
func parseReason(in input) (scout.OptOutReason, error) {
	switch key := nameKey(in.Text); {
	case key == "":
		return scout.Unsubscribe, nil
	case noStopReason.MatchString(key):
		return "", errors.New("this event is no opt-out; expected unsubscribe, bounce or complaint")
	case complaintReason.MatchString(key):
		return scout.Complaint, nil
	case bounceReason.MatchString(key):
		return scout.Bounce, nil
	case unsubscribeReason.MatchString(key):
		return scout.Unsubscribe, nil
	}
	return scout.Complaint, nil
}
