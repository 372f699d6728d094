package testbed

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/protobuf/types/known/durationpb"

	"scoutmail/internal/localstack"
)

const patience = 2 * time.Minute

// MySQL returns the DSN of a new, empty database, which is dropped when the test ends.
func MySQL(t testing.TB) (dsn string) {
	t.Helper()
	admin := need(t, localstack.MySQL).MySQLDSN
	name, dsn := createDatabase(t, admin)
	t.Cleanup(func() { must(t, dropDatabase(admin, name)) })
	return dsn
}

func createDatabase(t testing.TB, admin string) (name, dsn string) {
	config, err := mysql.ParseDSN(admin)
	must(t, err)
	config.DBName = uniqueName()
	must(t, execSQL(admin, "CREATE DATABASE "+config.DBName))
	return config.DBName, config.FormatDSN()
}

func dropDatabase(admin, name string) error { return execSQL(admin, "DROP DATABASE IF EXISTS "+name) }

func execSQL(dsn, statement string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if _, err := db.ExecContext(ctx, statement); err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}

// Solr returns Solr's URL, ending in /solr, and a name for a collection that does not exist yet. Collections and
// config sets whose names start with it are deleted when the test ends.
func Solr(t testing.TB) (url, collection string) {
	t.Helper()
	url, collection = need(t, localstack.Solr).SolrURL, uniqueName()
	t.Cleanup(func() {
		for _, api := range []string{"collections", "configs"} {
			listed := solrAdmin(t, url+"/admin/"+api+"?action=LIST")
			for _, name := range slices.Concat(listed.Collections, listed.ConfigSets) {
				if strings.HasPrefix(name, collection) {
					solrAdmin(t, url+"/admin/"+api+"?action=DELETE&name="+name)
				}
			}
		}
	})
	return url, collection
}

type solrNames struct{ Collections, ConfigSets []string }

func solrAdmin(t testing.TB, url string) (names solrNames) {
	t.Helper()
	resp, err := (&http.Client{Timeout: patience}).Get(url)
	must(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	must(t, err)
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("testbed: %s: %s: %s", url, resp.Status, body)
	}
	must(t, json.Unmarshal(body, &names))
	return names
}

// Temporal returns the server's address and a new namespace that is ready for workflows.
func Temporal(t testing.TB) (address, namespace string) {
	t.Helper()
	address, namespace = need(t, localstack.Temporal).TemporalAddress, uniqueName()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	c, err := client.DialContext(ctx, client.Options{
		HostPort:          address,
		Logger:            log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{GetSystemInfoTimeout: patience},
	})
	must(t, err)
	defer c.Close()
	_, err = c.WorkflowService().RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace:                        namespace,
		WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	must(t, err)
	return address, namespace
}

// Mailpit returns the smtp:// URL of Mailpit and the URL of its pages and API. Tests share its one mailbox, so each
// should look only for recipients of its own.
func Mailpit(t testing.TB) (smtpURL, webURL string) {
	t.Helper()
	endpoints := need(t, localstack.Mailpit)
	return endpoints.SMTPURL, endpoints.MailpitUI
}
