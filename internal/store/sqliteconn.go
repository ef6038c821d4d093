package store

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"modernc.org/sqlite"
)

// keptStatements is how many compiled statements a connection keeps.
const keptStatements = 64

type sqliteConnector struct {
	dsn    string
	writer bool
}

func (sqliteConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c sqliteConnector) Connect(context.Context) (driver.Conn, error) {
	opened, err := c.Driver().Open(c.dsn)
	if err != nil {
		return nil, err
	}
	conn, ok := opened.(driverConn)
	if !ok {
		return nil, errors.Join(errors.New("the SQLite driver lacks context support"), opened.Close())
	}
	idle, err := simplelru.NewLRU[string, driverStmt](keptStatements, nil)
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return &sqliteConn{driverConn: conn, writer: c.writer, idle: idle}, nil
}

type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type driverStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// sqliteConn keeps compiled statements, since compiling one costs more than
// running it. A writer also ignores cancellation: interrupting a statement
// rolls back the whole transaction, with other callers' writes in it.
type sqliteConn struct {
	driverConn
	writer bool
	idle   *simplelru.LRU[string, driverStmt]
}

func (c *sqliteConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if kept, ok := c.idle.Peek(query); ok {
		c.idle.Remove(query)
		return &sqliteStmt{kept, c, query}, nil
	}
	prepared, err := c.driverConn.PrepareContext(c.shield(ctx), query)
	if err != nil {
		return nil, err
	}
	stmt, ok := prepared.(driverStmt)
	if !ok {
		return prepared, nil
	}
	return &sqliteStmt{stmt, c, query}, nil
}

func (c *sqliteConn) shield(ctx context.Context) context.Context {
	if c.writer {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

func (c *sqliteConn) Close() error {
	var err error
	for _, stmt := range c.idle.Values() {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.driverConn.Close())
}

// sqliteStmt is a statement on loan from its connection.
type sqliteStmt struct {
	driverStmt
	conn  *sqliteConn
	query string
}

func (s *sqliteStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.driverStmt.ExecContext(s.conn.shield(ctx), args)
}

func (s *sqliteStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.driverStmt.QueryContext(s.conn.shield(ctx), args)
}

func (s *sqliteStmt) Close() (err error) {
	idle := s.conn.idle
	if idle.Contains(s.query) {
		return s.driverStmt.Close()
	}
	if idle.Len() == keptStatements {
		_, oldest, _ := idle.RemoveOldest()
		err = oldest.Close()
	}
	idle.Add(s.query, s.driverStmt)
	return err
}
