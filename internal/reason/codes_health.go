package reason

// Why an installation's work does not move. Package health puts them in order.
const (
	MySQLDown        Code = "mysql_down"
	MySQLReadOnly    Code = "mysql_read_only"
	MySQLFull        Code = "mysql_full"
	MySQLStalled     Code = "mysql_stalled"
	TemporalDown     Code = "temporal_down"
	WorkersDying     Code = "workers_dying"
	NoWorker         Code = "no_worker"
	SettingsDisagree Code = "settings_disagree"
	RelayDown        Code = "relay_down"
	SolrDown         Code = "solr_down"
	TemporalLost     Code = "temporal_lost"
)

// The evidence for those causes.
const (
	NoAnswer     Code = "no_answer"
	SeenByWorker Code = "seen_by_worker"
	DiedInStep   Code = "died_in_step"
	DiedIdle     Code = "died_idle"
)

// LedgerUnverified holds a slot when Temporal has lost its data, and MySQL may have lost some too.
const LedgerUnverified Code = "ledger_unverified"
