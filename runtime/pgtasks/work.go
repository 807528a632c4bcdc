package pgtasks

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/runtime/internal/taskshare"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

const (
	statementTimeout = 10 * time.Second
	// pollInterval is how often a worker looks for rounds that send no notification, such as retries.
	pollInterval  = time.Second
	sweepInterval = time.Minute

	// inputMemory is shared by the inputs of the tasks that a replica is running.
	inputMemory = 48 << 20
	// lookahead is how many of each caller's rounds are considered at once.
	lookahead = 16
)

// worker is one call of Work: it takes rounds from the queue and runs them.
type worker struct {
	*store
	id      string
	run     taskstore.Run
	slots   *taskshare.Workers
	memory  *share.Pool
	changed chan struct{}
	runs    sync.WaitGroup

	mu      sync.Mutex
	running map[int64]bool // by the ID in the queue
}

// round is a row of the queue: one run of a task's function. Answering its questions queues another.
type round struct {
	ID      int64
	Task    []byte
	Number  int
	Account []byte
	Size    int
}

func (s *store) Work(ctx context.Context, run taskstore.Run) error {
	w := &worker{
		store: s, id: rand.Text(), run: run, slots: taskshare.NewWorkers(s.Workers), memory: share.NewPool(inputMemory),
		changed: make(chan struct{}, 1), running: map[int64]bool{},
	}
	if _, err := s.pool.Exec(ctx, s.sql(`INSERT INTO {schema}.task_worker VALUES ($1, 0)`), w.id); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	alive, stop := context.WithCancel(context.WithoutCancel(ctx)) // keep sending heartbeats during shutdown
	var background sync.WaitGroup
	background.Go(func() { w.keepAlive(alive) })
	background.Go(func() { w.repeat(ctx, sweepInterval, nil, "delete expired tasks", s.sweep) })
	background.Go(func() { w.repeat(ctx, s.beatInterval, nil, "adopt River's jobs", (&riverJobs{worker: w}).adopt) })
	w.repeat(ctx, pollInterval, w.changed, "take tasks from the queue", w.dispatch)
	w.runs.Wait()
	stop()
	background.Wait()
	_ = w.exec(ctx, `DELETE FROM {schema}.task_worker WHERE id = $1`, w.id) // if this fails, another replica deletes the row
	return nil
}

// repeat calls step at once, after each interval and on each signal, until ctx
// ends. Of several failures in a row it logs the first.
func (w *worker) repeat(ctx context.Context, interval time.Duration, signal <-chan struct{}, job string, step func(context.Context) error) {
	failing := false
	for ctx.Err() == nil {
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.Logger.WarnContext(ctx, "pgtasks cannot "+job+", and will keep trying", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-signal:
		case <-time.After(interval):
		}
	}
}

// exec runs a short statement, even if ctx has ended.
func (s *store) exec(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), statementTimeout)
	defer cancel()
	_, err := s.pool.Exec(ctx, s.sql(statement), args...)
	return err
}

func (s *store) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*sweepInterval)
	defer cancel()
	_, err := s.pool.Exec(ctx, s.sql(`
		DELETE FROM {schema}.task WHERE id IN (SELECT id FROM {schema}.task WHERE expires <= $1 FOR UPDATE SKIP LOCKED)`), time.Now())
	return err
}

// wake asks for a call of dispatch, without blocking.
func (w *worker) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// grant is a round for which a worker and memory are set aside.
type grant struct {
	round
	slot   *share.Hold
	memory share.Hold
}

func (g *grant) release() {
	g.slot.Release()
	g.memory.Release()
}

// dispatch starts the waiting rounds for which their callers' shares have room.
func (w *worker) dispatch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	waiting, err := w.waiting(ctx)
	if err != nil {
		return err
	}
	grants := w.choose(waiting)
	if len(grants) == 0 {
		return nil
	}
	rows, _ := w.pool.Query(ctx, w.sql(`
		UPDATE {schema}.task_queue SET worker = $1 WHERE id IN (
			SELECT id FROM {schema}.task_queue WHERE id = ANY($2) AND (worker IS NULL OR worker = $1) AND due <= now()
			FOR UPDATE SKIP LOCKED)
		RETURNING id`), w.id, slices.Collect(maps.Keys(grants)))
	taken, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	for _, id := range taken {
		w.start(context.WithoutCancel(ctx), grants[id])
		delete(grants, id)
	}
	for _, g := range grants {
		g.release()
	}
	if len(taken) > 0 {
		w.wake() // there may be more
	}
	return err
}

// waiting returns the first few rounds of every account. That includes a round that
// this worker has claimed but is not running, which happens when a statement
// fails or its reply is lost.
func (w *worker) waiting(ctx context.Context) ([]round, error) {
	w.mu.Lock()
	running := slices.AppendSeq([]int64{}, maps.Keys(w.running))
	w.mu.Unlock()
	rows, _ := w.pool.Query(ctx, w.sql(`
		SELECT id, task, round, account, size FROM (
			SELECT *, row_number() OVER (PARTITION BY account ORDER BY id) AS place FROM {schema}.task_queue
			WHERE (worker IS NULL OR worker = $1) AND id <> ALL($2) AND due <= now()) AS waiting
		WHERE place <= $3 ORDER BY id`), w.id, running, lookahead)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[round])
}

var localAccount = string(accountKey(taskshare.LocalAccount))

// choose grants as many of the rounds as the callers' shares allow.
func (w *worker) choose(waiting []round) map[int64]*grant {
	var accounts []string
	queues := map[string][]round{}
	for _, r := range waiting {
		account := string(r.Account)
		if account == localAccount {
			account = share.Everything
		}
		if queues[account] == nil {
			accounts = append(accounts, account)
		}
		queues[account] = append(queues[account], r)
	}
	grants := map[int64]*grant{}
	w.slots.Offer(accounts, func(account string, slot *share.Hold) bool {
		if len(queues[account]) == 0 {
			return false
		}
		g := &grant{round: queues[account][0], slot: slot, memory: w.memory.Hold(account)}
		if !g.memory.Take(g.Size) {
			return false
		}
		grants[g.ID], queues[account] = g, queues[account][1:]
		return true
	})
	return grants
}

func (w *worker) start(ctx context.Context, g *grant) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running[g.ID] = true
	w.runs.Go(func() {
		if g.Size > largeInput {
			w.runningLarge.Store(string(g.Task), nil)
			defer w.runningLarge.Delete(string(g.Task))
		}
		// If a statement fails, the round is still this worker's, and is run again.
		if err := w.run(ctx, string(g.Task), g.Number); err == nil {
			_ = w.exec(ctx, `DELETE FROM {schema}.task_queue WHERE id = $1`, g.ID)
		} else {
			w.Logger.WarnContext(ctx, "a task will be tried again", "error", err)
			_ = w.exec(ctx, `
				UPDATE {schema}.task_queue
				SET worker = NULL, failures = failures + 1, due = now() + least(failures + 1, 30) * interval '1 second'
				WHERE id = $1 AND worker = $2`, g.ID, w.id)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.running, g.ID)
		g.release()
		w.wake()
	})
}

// failUnrepeatable ends those of a dead worker's rounds that must not run again.
// Their function is not called, so they need not wait for their caller's share.
func (w *worker) failUnrepeatable(ctx context.Context, rounds []round) {
	for _, r := range rounds {
		task, err := w.GetStatus(ctx, string(r.Task))
		if err != nil || task.Round != r.Number || task.Attempt == 0 || task.Repeatable {
			continue
		}
		// The attempt may be that of a live worker, which has taken the round since.
		var isWaiting bool
		err = w.pool.QueryRow(ctx, w.sql(`SELECT worker IS NULL FROM {schema}.task_queue WHERE id = $1`), r.ID).Scan(&isWaiting)
		if err == nil && isWaiting {
			_ = w.run(ctx, task.ID, r.Number) // on an error the round stays in the queue
		}
	}
	w.wake()
}
