package main

import (
	"context"
	"strings"
	"testing"

	api "github.com/mcpgen/mcpgen/examples/tasks/tasksclient"
	"github.com/mcpgen/mcpgen/runtime/client"
)

const day = 24 * 60 * 60

// track records work that begins the given number of seconds after noon on the service's clock.
func (s *service) track(u user, task, begin, seconds int64) {
	s.elapsed.Store(begin)
	check(s.t, errorOf(u.StartTimeTracking(s.t.Context(), api.StartTimeTrackingInput{TaskID: task})))
	s.elapsed.Add(seconds)
	check(s.t, errorOf(u.StopTimeTracking(s.t.Context(), api.StopTimeTrackingInput{})))
}

func TestTimeReport(t *testing.T) {
	s, ctx := start(t, newDatabase(t)), t.Context()
	ana, rival := s.as("acme", "ana"), s.as("rival", "ana")
	project := ana.project("@Website")
	formula := ana.create(api.CreateTaskInput{Title: "=SUM(A1), \"two\"\nlines", ProjectID: &project})
	plain := ana.create(api.CreateTaskInput{Title: "Plan"})
	s.track(ana, plain, -10*day, 1)
	s.track(ana, formula, day/2-1, 20) // from the last second of the 9th
	s.track(ana, plain, day/2, 300)
	s.track(rival, rival.create(api.CreateTaskInput{Title: "Secret"}), 0, 4000)
	check(t, errorOf(ana.StartTimeTracking(ctx, api.StartTimeTrackingInput{TaskID: plain})))

	report, err := ana.ExportTimeReport(ctx, api.ExportTimeReportInput{From: january(1)})
	want := `started_at,stopped_at,seconds,person,project,task_id,task
2030-01-09T23:59:59Z,2030-01-10T00:00:19Z,20,ana,'@Website,1,"'=SUM(A1), ""two""
lines"
2030-01-10T00:00:00Z,2030-01-10T00:05:00Z,300,ana,,2,Plan
`
	if err != nil || report.CSV != want || report.Entries != 2 {
		t.Errorf("got %+v, %v; want\n%s", report, err, want)
	}

	for want, filter := range map[int64]api.ExportTimeReportInput{
		321: {}, 21: {To: january(9)}, 300: {From: january(10), To: january(10)}, 20: {ProjectID: &project}, 0: {From: january(11)},
	} {
		if report, err := ana.ExportTimeReport(ctx, filter); err != nil || report.TotalSeconds != want {
			t.Errorf("got %+v, %v; want %d seconds", report, err, want)
		}
	}
	for period, want := range map[ReportPeriod]int64{ThisMonth: 320, LastMonth: 1, AllTime: 321} {
		asked := s.dial(s.key("acme", "bo", "tasks:read"), client.WithAnswers(func(context.Context, client.Question) (any, error) {
			return ReportSpan{period}, nil
		}))
		if report, err := asked.ExportTimeReport(ctx, api.ExportTimeReportInput{}); err != nil || report.TotalSeconds != want {
			t.Errorf("%s: got %+v, %v; want %d seconds", period, report, err, want)
		}
	}
	wantError(t, errorOf(ana.ExportTimeReport(ctx, api.ExportTimeReportInput{From: january(2), To: january(1)})), "from is after to")
	wantError(t, errorOf(rival.ExportTimeReport(ctx, api.ExportTimeReportInput{ProjectID: &project})), "no project has that id")
}

func TestLargeReportsArriveOrSayHowToShrink(t *testing.T) {
	s := start(t, newDatabase(t))
	ana := s.as("acme", "ana")
	id := ana.create(api.CreateTaskInput{Title: strings.Repeat("語", 200)})
	_, err := s.store.writes.Exec(`
		WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 7999)
		INSERT INTO time_entries (team, task_id, person, started_at, stopped_at)
		SELECT 'acme', $1, 'ana', $2 + i * 10, $2 + i * 10 + 1 FROM n`, id, s.store.now().Unix())
	check(t, err)
	if report, err := ana.ExportTimeReport(t.Context(), api.ExportTimeReportInput{To: january(9)}); err != nil || report.Entries != day/2/10 {
		t.Errorf("got %d entries, %v", report.Entries, err)
	}
	wantError(t, errorOf(ana.ExportTimeReport(t.Context(), api.ExportTimeReportInput{})), "passes 4 MiB on 2030-01-10; ask for fewer days")
}
