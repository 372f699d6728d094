package scout

// Frequency is the most mail that a candidate wants. Empty means EverySlot.
type Frequency string

// The frequencies, from the most mail to the least.
const (
	EverySlot Frequency = "every_slot"
	Daily     Frequency = "daily"
	Weekly    Frequency = "weekly"
)

var frequencyChoices = []Choice{
	{string(EverySlot), "every slot|always|all|every time|immediately|毎回|都度|随時|毎配信|すべて|全て|制限なし|1日2回"},
	{string(Daily), "day|once a day|every day|毎日|日次|1日1回|1日1通|1日に1回|一日一回|日1回|デイリー"},
	{string(Weekly), "week|once a week|every week|毎週|週次|週1|週1回|週1通|週に1回|週一|週一回|週に一度|1週間に1回|ウィークリー"},
}

// Stricter returns whichever of two frequencies allows less mail.
func (f Frequency) Stricter(other Frequency) Frequency {
	if other == Weekly || other == Daily && f != Weekly {
		return other
	}
	return f
}
