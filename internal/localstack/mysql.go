package localstack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const mysqlAccounts = `CREATE DATABASE scoutmail CHARACTER SET utf8mb4;
CREATE USER scoutmail@'127.0.0.1' IDENTIFIED BY '%s';
GRANT ALL ON *.* TO scoutmail@'127.0.0.1';
ALTER USER root@localhost ACCOUNT LOCK;
`

// volatileMySQL makes a new schema cheap. By default, commits are durable and the binary log is on.
var volatileMySQL = []string{
	"--skip-log-bin",
	"--innodb-flush-method=nosync",
	"--innodb-flush-log-at-trx-commit=0",
	"--innodb-doublewrite=OFF",
	"--innodb-file-per-table=OFF",
	// These threads spin while they wait, which takes the processors from the tests.
	"--innodb-log-writer-threads=OFF",
	// Each would be an RSA key to generate.
	"--sha256-password-auto-generate-rsa-keys=OFF",
}

func prepareMySQL(ctx context.Context, at site) (command, error) {
	data := filepath.Join(at.dir, "db")
	if !exists(data) {
		if err := initialiseMySQL(ctx, at, data); err != nil {
			return command{}, err
		}
	}
	memory := []string{"--innodb-buffer-pool-size=1536M", "--innodb-redo-log-capacity=1G"}
	if at.Brief {
		memory = []string{"--innodb-buffer-pool-size=256M"}
	}
	return mysqld(at, data, append(memory,
		"--bind-address="+loopback,
		"--port="+at.port(mysqlPort),
		"--socket=", // none: a long home would overflow a socket's path
		"--mysqlx=OFF",
		"--skip-name-resolve",
		"--pid-file=mysqld.pid",
		"--secure-file-priv=NULL",
		"--max-connections=500",
		"--binlog-expire-logs-seconds=86400",
		"--performance-schema=OFF",
	)...), nil
}

// initialiseMySQL builds the data folder under another name, so that an interrupted attempt is never taken for data.
func initialiseMySQL(ctx context.Context, at site, data string) error {
	draft := data + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	accounts := filepath.Join(at.dir, "accounts.sql")
	if err := os.WriteFile(accounts, fmt.Appendf(nil, mysqlAccounts, at.MySQLPassword), 0o600); err != nil {
		return err
	}
	defer os.Remove(accounts)
	cmd := mysqld(at, draft, "--initialize-insecure", "--init-file="+accounts)
	if err := cmd.run(ctx, filepath.Join(at.dir, "initialise.log")); err != nil {
		return err
	}
	return os.Rename(draft, data)
}

func mysqld(at site, data string, args ...string) command {
	common := []string{
		"--no-defaults",
		"--basedir=" + at.programs,
		"--datadir=" + data,
		"--character-set-server=utf8mb4",
		"--collation-server=utf8mb4_0900_ai_ci",
	}
	if at.Volatile {
		common = append(common, volatileMySQL...)
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	return at.command("mysqld", append(common, args...)...)
}

func mysqlReady(ctx context.Context, at site) error {
	return awaitGreeting(ctx, at.addr(mysqlPort))
}
