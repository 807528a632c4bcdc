package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// ErrNoSuchProject is also returned for another team's project.
//
//mcp:error
var ErrNoSuchProject = errors.New("no project has that id; list_projects shows those that exist")

// ProjectID is a project's id, from list_projects.
//
//mcp:schema minimum=1
type ProjectID int64

// ProjectName is what the team calls a project.
//
//mcp:schema minLength=1,maxLength=100,example=Website
type ProjectName string

// Validate refuses a name of only spaces.
func (n ProjectName) Validate() error { return notBlank(string(n)) }

// Project is a named group of tasks.
type Project struct {
	ID   ProjectID   `json:"id"`
	Name ProjectName `json:"name"`
}

func scanProject(r row) (p Project, err error) {
	err = r.Scan(&p.ID, &p.Name)
	return p, err
}

// CreateProject adds a project. If the team has one of that name, it returns that one.
//
//mcp:tool
//mcp:hints additive idempotent closedworld
//mcp:scope tasks:write
//mcp:rate 60/m
func (s *Store) CreateProject(ctx context.Context, name ProjectName) (Project, error) {
	return transact(ctx, s.writes, func(tx *sql.Tx) (Project, error) {
		// Unlike DO NOTHING, an update that changes nothing returns the row.
		return scanProject(tx.QueryRowContext(ctx, `
			INSERT INTO projects (team, name) VALUES ($1, $2)
			ON CONFLICT (team, lower(name)) DO UPDATE SET name = projects.name RETURNING id, name`,
			s.caller(ctx).team, strings.TrimSpace(string(name))))
	})
}

// ProjectList is a team's projects.
type ProjectList struct {
	Projects []Project `json:"projects"`
}

// ListProjects returns the team's projects, in order of name.
//
//mcp:tool
//mcp:hints readonly closedworld
//mcp:scope tasks:read
func (s *Store) ListProjects(ctx context.Context) (ProjectList, error) {
	projects, err := selectAll(ctx, s.reads, scanProject, `SELECT id, name FROM projects WHERE team = $1 ORDER BY lower(name)`, s.caller(ctx).team)
	return ProjectList{projects}, err
}

// Projects is the team's projects, in order of name.
//
//mcp:resource tasks://projects
//mcp:scope tasks:read
func (s *Store) Projects(ctx context.Context) (ProjectList, error) { return s.ListProjects(ctx) }

// Progress is a project, and how many of its tasks have each status.
type Progress struct {
	Project
	Todo       int `json:"todo"`
	InProgress int `json:"in_progress"`
	Done       int `json:"done"`
}

// Project is one project, with the number of its tasks in each status.
//
//mcp:resource tasks://projects/{project_id}
//mcp:scope tasks:read
func (s *Store) Project(ctx context.Context, projectID ProjectID) (p Progress, err error) {
	err = s.reads.QueryRowContext(ctx, `
		SELECT p.id, p.name,
			count(*) FILTER (WHERE t.status = 'todo'),
			count(*) FILTER (WHERE t.status = 'in_progress'),
			count(*) FILTER (WHERE t.status = 'done')
		FROM projects p LEFT JOIN tasks t ON t.team = p.team AND t.project_id = p.id
		WHERE p.team = $1 AND p.id = $2 GROUP BY p.id`,
		s.caller(ctx).team, projectID).Scan(&p.ID, &p.Name, &p.Todo, &p.InProgress, &p.Done)
	return p, ifNoRows(err, runtime.ErrNotFound)
}

// ProjectIDs suggests the projects whose id or name begins with what the user has typed.
//
//mcp:complete project project_id
//mcp:complete weekly_review project_id
func (s *Store) ProjectIDs(ctx context.Context, typed string) ([]string, error) {
	list, err := s.ListProjects(ctx)
	var ids []string
	for _, p := range list.Projects {
		id := fmt.Sprint(p.ID)
		if strings.HasPrefix(id, typed) || strings.HasPrefix(strings.ToLower(string(p.Name)), strings.ToLower(typed)) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// checkProject fails unless id is nil or one of the team's projects.
func checkProject(ctx context.Context, db querier, team string, id *ProjectID) error {
	if id == nil {
		return nil
	}
	_, err := scanProject(db.QueryRowContext(ctx, `SELECT id, name FROM projects WHERE team = $1 AND id = $2`, team, id))
	return ifNoRows(err, ErrNoSuchProject)
}
