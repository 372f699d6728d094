package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
)

const (
	active    = scout.StatusActive
	paused    = scout.StatusPaused
	withdrawn = scout.StatusWithdrawn
)

// rowOf turns "a=1 b=" into a file whose one row has those cells and the id x.
func rowOf(cells string) string {
	names, values := "id", "x"
	for cell := range strings.FieldsSeq(cells) {
		name, value, _ := strings.Cut(cell, "=")
		names, values = names+","+name, values+","+value
	}
	return names + "\n" + values + "\n"
}

func TestColumnsChangeACandidatesStatus(t *testing.T) {
	w := newWorld(t)
	const whole = "email=x@example.com "
	for _, c := range []struct {
		before scout.Status
		cells  string
		after  scout.Status
	}{
		{active, "会員ステータス=退会済み", withdrawn},
		{active, "退会フラグ=1", withdrawn},
		{active, "退会日=2025/4/1", withdrawn},
		{active, "deleted_at=1743465600", withdrawn},
		{active, "deleted_at=0000-00-00 退会日=9999-12-31 is_deleted=NULL", active},
		{active, "do_not_contact=TRUE", paused},
		{active, "配信停止=希望する", paused},
		{active, "スカウト受信=希望する", active},
		{active, "スカウト受信=なし", paused},
		{active, "is_active=0", paused},
		{active, "is_active=\x00", paused},
		{active, "公開設定=非公開", paused},
		{active, "転職意欲=今すぐには考えていない", paused},
		{active, "転職意欲=良い求人があれば", active},
		{active, "退会フラグ=1 status=active スカウト受信=受け取らない", withdrawn},

		{withdrawn, "スカウト受信=受け取る do_not_contact=0 is_active=1", withdrawn},
		{withdrawn, "スカウト受信=受け取らない", withdrawn},
		{withdrawn, whole + "status=", withdrawn},
		{withdrawn, whole, withdrawn},
		{withdrawn, "deleted_at=", withdrawn},
		{withdrawn, whole + "deleted_at=", active},
		{withdrawn, "退会フラグ=0", active},
		{withdrawn, "退会フラグ=0 opt_out=1", paused},
		{withdrawn, "status=paused", paused},
		{withdrawn, "status=active", active},
		{paused, whole + "退会フラグ=0 スカウト受信=", paused},
		{paused, "公開設定=公開 転職意欲=積極的", paused},
		{paused, whole + "公開設定=公開", active},
		{paused, "スカウト受信=受け取る", active},
	} {
		w.load(importer.Candidates, rowOf(whole+"status="+c.before.String()))
		w.load(importer.Candidates, rowOf(c.cells))
		require.Equal(t, c.after, w.candidate("x").Status, "%s, then %s", c.before, c.cells)
	}
}

func TestColumnsCloseAndOpenAJob(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		before, cells string
		closed        bool
	}{
		{"open", "is_published=false status=open", true},
		{"open", "公開フラグ=0", true},
		{"open", "削除フラグ=1", true},
		{"open", "status=draft", true},
		{"open", "is_published=", false},
		{"closed", "is_deleted=0", true},
		{"closed", "title=t deleted_at=", false},
		{"closed", "is_published=1", false},
		{"closed", "status=", false},
	} {
		w.load(importer.Jobs, rowOf("company_id=c title=t status="+c.before))
		w.load(importer.Jobs, rowOf(c.cells))
		require.Equal(t, c.closed, w.job("x").Closed, "%s, then %s", c.before, c.cells)
	}
	r := w.try(importer.Jobs, `{"id": "x", "status": "?", "is_published": false}`, importer.Options{})
	require.Equal(t, 1, r.Rejected)
	require.True(t, w.job("x").Closed)
}

func TestAStatusIsNeverGuessed(t *testing.T) {
	w := newWorld(t)
	const cells = "status=1 status=true 公開設定=0 退会フラグ=2 配信停止=無効 転職意欲=3 転職意欲=積極的ではない"
	for cell := range strings.FieldsSeq(cells) {
		r := w.try(importer.Candidates, rowOf("email=x@example.com "+cell), importer.Options{})
		name, _, _ := strings.Cut(cell, "=")
		require.Len(t, r.problems, 1, cell)
		require.Contains(t, r.problems[0], fmt.Sprintf("column %q", name))
	}
	options := importer.Options{Map: map[string]string{"status": "is_deleted"}}
	require.Equal(t, 1, w.try(importer.Candidates, rowOf("email=x@example.com status=1"), options).Added)
	require.Equal(t, withdrawn, w.candidate("x").Status)

	r := w.try(importer.Candidates, `{"id": "x", "name": true, "skills": [false]}`, importer.Options{})
	require.Regexp(t, "name: expected one string.*skills: expected a list", r.problems[0])
}

func TestAStoppingColumnThatIsNotUnderstoodRefusesTheFile(t *testing.T) {
	w := newWorld(t)
	for kind, names := range map[importer.Kind]string{
		importer.Candidates: "勤務地NG 業種(NG) ng_skills industries_ng non_skills " +
			"no_locations refused_remote accepted_max_overtime unblocked_companies " +
			"退会区分 スカウト受信(1=停止) mail_flg can_contact 希望しない勤務地",
		importer.Jobs: "scout_ng_skills scout_not_licences 非公開求人 publish_state 削除区分",
	} {
		for name := range strings.FieldsSeq(names) {
			err := w.try(kind, "id,"+name+"\n", importer.Options{}).err
			require.ErrorContains(t, err, fmt.Sprintf("column %q is unknown, but seems to limit who is mailed", name))
		}
	}
	require.Regexp(t, "退会区分.*NG勤務地", w.try(importer.Candidates, "id,退会区分,NG勤務地\n", importer.Options{}).err)

	for kind, names := range map[importer.Kind]string{
		importer.Candidates: "marital_status visa_status created_at updated_at 退会理由 login_frequency " +
			"出社頻度 rating notes publications ngo_experience max_salary x_id state english_level No.",
		importer.Jobs: "published_at 公開日 掲載開始日 created_at employment_status 試用期間",
	} {
		unused := strings.Fields(names)
		r := w.try(kind, "id,"+strings.Join(unused, ",")+"\n", importer.Options{})
		require.NoError(t, r.err)
		require.Equal(t, unused, r.Unused)
	}
}
