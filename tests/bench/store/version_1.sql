-- A database as version 1 wrote it. Every later version must open it, so it is never edited.
BEGIN TRANSACTION;
CREATE TABLE selftrust_bench_campaigns (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	name TEXT NOT NULL,
	note TEXT NOT NULL,
	fingerprint TEXT NOT NULL,
	coordinator TEXT NOT NULL,
	started DATETIME NOT NULL,
	finished DATETIME,
	planned_runs BIGINT NOT NULL
);
INSERT INTO "selftrust_bench_campaigns" VALUES(1,'first','','first','n0','2026-01-01 00:00:00.000000',NULL,2);
CREATE TABLE selftrust_bench_cases (
	id INTEGER NOT NULL,
	campaign_id INTEGER NOT NULL,
	digest TEXT NOT NULL,
	benchmark TEXT NOT NULL,
	title TEXT NOT NULL,
	note TEXT NOT NULL,
	parties INTEGER NOT NULL,
	revision TEXT NOT NULL,
	revision_commit TEXT NOT NULL,
	revision_committed DATETIME,
	options TEXT NOT NULL,
	params TEXT NOT NULL,
	published TEXT NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(campaign_id) REFERENCES selftrust_bench_campaigns (id),
	CONSTRAINT selftrust_bench_cases_once UNIQUE (campaign_id, digest)
);
INSERT INTO "selftrust_bench_cases" VALUES(1,1,'ecf003df4583017602702c38a10f2c2163e033bcdcbd4c4f26e4b9abb8e2dd0e','mul','','',2,'v1','abababababababababababababababababababab','2026-01-01 00:00:00.000000','{"checks": "eager"}','{"count": 10}','[{"source": "a paper", "value": 0.0274, "deviation": 0.0001, "metric": "wall_seconds"}]');
CREATE TABLE selftrust_bench_runs (
	id INTEGER NOT NULL,
	case_id INTEGER NOT NULL,
	repeat INTEGER NOT NULL,
	started DATETIME NOT NULL,
	hosts TEXT NOT NULL,
	error TEXT,
	output TEXT NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(case_id) REFERENCES selftrust_bench_cases (id)
);
INSERT INTO "selftrust_bench_runs" VALUES(1,1,1,'2026-01-01 00:00:00.000000','["n1", "n2"]',NULL,'');
INSERT INTO "selftrust_bench_runs" VALUES(2,1,2,'2026-01-01 00:00:01.000000','["n1", "n2"]','party 2: ValueError: wrong','Traceback
ValueError: wrong
');
CREATE TABLE selftrust_bench_samples (
	run_id INTEGER NOT NULL,
	party INTEGER NOT NULL,
	host TEXT NOT NULL,
	processor TEXT NOT NULL,
	kernel_path TEXT NOT NULL,
	python TEXT NOT NULL,
	version TEXT NOT NULL,
	operations BIGINT NOT NULL,
	figures TEXT NOT NULL,
	timed_wall_seconds DOUBLE NOT NULL,
	timed_cpu_seconds DOUBLE,
	timed_rounds BIGINT NOT NULL,
	timed_bytes_sent BIGINT NOT NULL,
	timed_triples BIGINT NOT NULL,
	timed_peak_memory BIGINT,
	online_wall_seconds DOUBLE NOT NULL,
	online_cpu_seconds DOUBLE,
	online_rounds BIGINT NOT NULL,
	online_bytes_sent BIGINT NOT NULL,
	online_triples BIGINT NOT NULL,
	online_peak_memory BIGINT,
	preprocessing_wall_seconds DOUBLE NOT NULL,
	preprocessing_cpu_seconds DOUBLE,
	preprocessing_rounds BIGINT NOT NULL,
	preprocessing_bytes_sent BIGINT NOT NULL,
	preprocessing_triples BIGINT NOT NULL,
	preprocessing_peak_memory BIGINT,
	setup_wall_seconds DOUBLE NOT NULL,
	setup_cpu_seconds DOUBLE,
	setup_rounds BIGINT NOT NULL,
	setup_bytes_sent BIGINT NOT NULL,
	setup_triples BIGINT NOT NULL,
	setup_peak_memory BIGINT,
	untimed_wall_seconds DOUBLE NOT NULL,
	untimed_cpu_seconds DOUBLE,
	untimed_rounds BIGINT NOT NULL,
	untimed_bytes_sent BIGINT NOT NULL,
	untimed_triples BIGINT NOT NULL,
	untimed_peak_memory BIGINT,
	PRIMARY KEY (run_id, party),
	FOREIGN KEY(run_id) REFERENCES selftrust_bench_runs (id)
);
INSERT INTO "selftrust_bench_samples" VALUES(1,1,'n1','Imaginary 3000','portable','3.11.7','0.1.0',10,'{"count": 3.0}',2.0,1.0,24,51000,10,60000000,0.5,0.25,4,1000,10,50000000,1.5,0.75,20,50000,10,60000000,0.25,0.125,3,700,0,40000000,0.5,0.375,2,300,0,45000000);
INSERT INTO "selftrust_bench_samples" VALUES(1,2,'n2','Imaginary 3000','portable','3.11.7','0.1.0',10,'{"count": 3.0}',2.0,1.0,24,51000,10,60000000,0.5,0.25,4,1000,10,50000000,1.5,0.75,20,50000,10,60000000,0.25,0.125,3,700,0,40000000,0.5,0.375,2,300,0,45000000);
CREATE TABLE selftrust_bench_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT selftrust_bench_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "selftrust_bench_version" VALUES('1');
CREATE INDEX selftrust_bench_runs_case ON selftrust_bench_runs (case_id);
CREATE UNIQUE INDEX selftrust_bench_runs_once ON selftrust_bench_runs (case_id, repeat) WHERE repeat > 0;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('selftrust_bench_campaigns',1);
COMMIT;
