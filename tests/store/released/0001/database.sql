BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE attachments (
	id TEXT NOT NULL, 
	scope_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	filename TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	sha256 TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_attachments PRIMARY KEY (id), 
	CONSTRAINT fk_attachments_scope_id FOREIGN KEY(scope_id) REFERENCES scopes (id) ON DELETE CASCADE
);
INSERT INTO "attachments" VALUES('tgt_06636ffa1c28bc4c8de598dd','scp_06636ffa1a8c32cdbdd19cc5','api_spec','api.yaml',14,'4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9',1798182448933132,X'737761676765723A2027322E3027');
INSERT INTO "attachments" VALUES('doc_06636ffa1c3c2c28a1058dff','scp_06636ffa1a8c32cdbdd19cc5','document','notes.md',7,'360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4',1798182448938049,X'23204E6F746573');
CREATE TABLE attempts (
	id TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id)
);
INSERT INTO "attempts" VALUES('cab0f62bc2c2e82ac3f9aa03ff6f3c1cbc6b99eebbe2cf0098923f2ee5dee7a6',1,1798186048816704);
CREATE TABLE connections (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	provider TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	account_label TEXT NOT NULL, 
	connected_by TEXT NOT NULL, 
	connected_at BIGINT NOT NULL, 
	options JSON NOT NULL, 
	secrets BLOB NOT NULL, 
	broken_at BIGINT, 
	broken_reason TEXT, 
	refreshing_until BIGINT, 
	next_turn_at BIGINT, 
	throttled_until BIGINT, 
	backlog_due_at BIGINT, 
	backlog_after TEXT NOT NULL, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_connections PRIMARY KEY (id), 
	CONSTRAINT fk_connections_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_connections_org_id_provider UNIQUE (org_id, provider)
);
INSERT INTO "connections" VALUES('con_06636ffa1d04ce42dee7bc31','org_06636ffa1905dec2e25891a9','cloudflare','credentials','default','operator',1798182448989386,'{}',X'B1A3C42A226B935B80CCECFC452C648C4B65015156AEB796FB769D9C265E3F9B7E6A8B4EAE2B51D7E466925F2C9C527331B165BF8DDFABAC03',NULL,NULL,NULL,NULL,NULL,1798182448989386,'',NULL,NULL);
CREATE TABLE domains (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	token TEXT NOT NULL, 
	brand TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	polling_since BIGINT NOT NULL, 
	next_check_at BIGINT, 
	misses INTEGER DEFAULT '0' NOT NULL, 
	last_checked_at BIGINT, 
	status TEXT NOT NULL, 
	method TEXT, 
	scheme TEXT, 
	verified_at BIGINT, 
	confirmed_at BIGINT, 
	failure_code TEXT, 
	failure_reason TEXT, 
	failure_method TEXT, 
	missing_since BIGINT, 
	missing_for BIGINT, 
	failing_for BIGINT, 
	zone TEXT, 
	dns_provider TEXT, 
	nameservers TEXT, 
	nameservers_until BIGINT, 
	history_length INTEGER DEFAULT '0' NOT NULL, 
	issue_count INTEGER, 
	last_tested_at BIGINT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_domains PRIMARY KEY (id), 
	CONSTRAINT fk_domains_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_domains_org_id_host UNIQUE (org_id, host)
);
INSERT INTO "domains" VALUES('dom_06636ffa196d0f063eb2b266','org_06636ffa1905dec2e25891a9','default-shop.test','d2686782c182a15d3d0bdf2f76315b34','service',1798182448750043,1798182448766289,1798182448750043,1798268651338000,0,1798182448759739,'verified','dns',NULL,1798182448766289,1798182448759739,NULL,NULL,NULL,NULL,NULL,NULL,'default-shop.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798182748759739,1,1,1798182448972496,NULL,NULL);
INSERT INTO "domains" VALUES('dom_06636ffa1d1acb9e3e697213','org_06636ffa1905dec2e25891a9','pending.test','51279aa6d422f5c765a0f88796cd58a1','service',1798182448994260,1798182449022533,1798182449022533,1798182458424805,0,1798182448998632,'pending',NULL,NULL,NULL,NULL,'txt_missing','There is no TXT record at _service-verify.pending.test yet. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=51279aa6d422f5c765a0f88796cd58a1".','dns',NULL,NULL,NULL,'pending.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798182748998632,1,NULL,NULL,NULL,NULL);
CREATE TABLE events (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	data JSON NOT NULL, 
	created_at BIGINT NOT NULL, 
	CONSTRAINT pk_events PRIMARY KEY (id), 
	CONSTRAINT fk_events_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "events" VALUES('evt_06636ffa19b5841979f1431f','org_06636ffa1905dec2e25891a9','domain.verified','{"domain_id": "dom_06636ffa196d0f063eb2b266", "value": "default-shop.test", "status": "verified", "method": "dns", "failure_code": null}',1798182448766289);
INSERT INTO "events" VALUES('evt_06636ffa1c8220c7f68ed562','org_06636ffa1905dec2e25891a9','run.started','{"run_id": "run_06636ffa1c75aa3e47aec7e2", "scope_id": "scp_06636ffa1a8c32cdbdd19cc5", "status": "running"}',1798182448952490);
INSERT INTO "events" VALUES('evt_06636ffa1caa074e20eb74b5','org_06636ffa1905dec2e25891a9','run.started','{"run_id": "run_06636ffa1ca670adbfda65a4", "scope_id": "scp_06636ffa1a8c32cdbdd19cc5", "status": "running"}',1798182448964987);
INSERT INTO "events" VALUES('evt_06636ffa1cd47cbb8d698acb','org_06636ffa1905dec2e25891a9','finding.changed','{"domain_id": "dom_06636ffa196d0f063eb2b266", "run_id": "run_06636ffa1c75aa3e47aec7e2", "severity": "low", "status": "open", "finding_id": "fnd_06636ffa1cce2136ae8d5358", "previous_status": null}',1798182448972496);
INSERT INTO "events" VALUES('evt_06636ffa1cdb52308888e36f','org_06636ffa1905dec2e25891a9','run.completed','{"run_id": "run_06636ffa1c75aa3e47aec7e2", "scope_id": "scp_06636ffa1a8c32cdbdd19cc5", "status": "finished", "finding_count": 1, "severity_breakdown": {"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}}',1798182448972496);
CREATE TABLE findings (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	host TEXT NOT NULL, 
	title TEXT NOT NULL, 
	severity TEXT NOT NULL, 
	location TEXT, 
	description TEXT, 
	status TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	run_count INTEGER NOT NULL, 
	created_at BIGINT NOT NULL, 
	last_seen_at BIGINT NOT NULL, 
	CONSTRAINT pk_findings PRIMARY KEY (id), 
	CONSTRAINT fk_findings_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_findings_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_findings_domain_id_fingerprint UNIQUE (domain_id, fingerprint)
);
INSERT INTO "findings" VALUES('fnd_06636ffa1cce2136ae8d5358','org_06636ffa1905dec2e25891a9','dom_06636ffa196d0f063eb2b266','9e4566da47411a8bb77c26a138f8cb98c64e46ed2d6a28213dd2098c75d515cd','default-shop.test','A title','low',NULL,NULL,'open','run_06636ffa1c75aa3e47aec7e2',1,1798182448972496,1798182448972496);
CREATE TABLE history (
	domain_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	checked_at BIGINT NOT NULL, 
	evidence_at BIGINT NOT NULL, 
	status TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	method TEXT NOT NULL, 
	scheme TEXT, 
	code TEXT, 
	reason TEXT, 
	evidence JSON NOT NULL, 
	CONSTRAINT pk_history PRIMARY KEY (domain_id, position), 
	CONSTRAINT fk_history_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE
);
INSERT INTO "history" VALUES('dom_06636ffa196d0f063eb2b266',1,1798182448759739,1798182448759739,'verified','found','dns',NULL,NULL,NULL,'{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2686782c182a15d3d0bdf2f76315b34"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2686782c182a15d3d0bdf2f76315b34"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}');
INSERT INTO "history" VALUES('dom_06636ffa1d1acb9e3e697213',1,1798182448998632,1798182448998632,'pending','absent','dns',NULL,'txt_missing','There is no TXT record at _service-verify.pending.test yet. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=51279aa6d422f5c765a0f88796cd58a1".','{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}], "exchanges": [{"url": "https://pending.test/.well-known/service-verify-51279aa6d422f5c765a0f88796cd58a1.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/.well-known/service-verify-51279aa6d422f5c765a0f88796cd58a1.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "https://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}], "dnssec_validated": false}');
CREATE TABLE installation (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_installation PRIMARY KEY (name)
);
INSERT INTO "installation" VALUES('key_id','b1a3c42a226b935b');
CREATE TABLE invites (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	user_id TEXT, 
	token_id TEXT, 
	secret_hash TEXT NOT NULL, 
	email TEXT NOT NULL, 
	role TEXT NOT NULL, 
	invited_by TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_invites PRIMARY KEY (id), 
	CONSTRAINT fk_invites_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_invites_token_id FOREIGN KEY(token_id) REFERENCES tokens (id) ON DELETE CASCADE, 
	CONSTRAINT fk_invites_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_invites_org_id_email UNIQUE (org_id, email), 
	CONSTRAINT uq_invites_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "invites" VALUES('inv_06636ffa1a625f913ab2089b','org_06636ffa1905dec2e25891a9',NULL,'tok_06636ffa192e4271f2377333','e23cea4c79569ba7164021eaa6307c1c1a11232cc9cc7e1efe244724a186e108','invited@default.test','member','tok_06636ffa192e4271f2377333',1798182448816704,1798787248816704);
CREATE TABLE login_links (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	choice_id TEXT, 
	CONSTRAINT pk_login_links PRIMARY KEY (id), 
	CONSTRAINT fk_login_links_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_login_links_secret_hash UNIQUE (secret_hash)
);
CREATE TABLE logos (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	media_type TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_logos PRIMARY KEY (id), 
	CONSTRAINT fk_logos_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "logos" VALUES('logo_06636ffa1a376446f243cbd9','org_06636ffa1905dec2e25891a9','image/png',X'89504E470D0A1A0A0000000D49484452000001000000010008000000007919F7BA000001CB49444154789CEDD0410D00200CC0C02DC1BF6590710F5A05CDCD7CDEAE3EC09D00F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E80DF01F6EA03DC031DF205F4B4B9A2D10000000049454E44AE426082');
CREATE TABLE notifications (
	id TEXT NOT NULL, 
	org_id TEXT, 
	kind TEXT NOT NULL, 
	message TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	read_at BIGINT, 
	CONSTRAINT pk_notifications PRIMARY KEY (id), 
	CONSTRAINT fk_notifications_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
CREATE TABLE oauth_flows (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	state_hash TEXT NOT NULL, 
	actor_id TEXT NOT NULL, 
	section TEXT NOT NULL, 
	redirect_uri TEXT NOT NULL, 
	return_to TEXT, 
	details JSON NOT NULL, 
	verifier BLOB NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_oauth_flows PRIMARY KEY (id), 
	CONSTRAINT fk_oauth_flows_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_oauth_flows_state_hash UNIQUE (state_hash)
);
CREATE TABLE organizations (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	"plan" TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	domain_count INTEGER DEFAULT '0' NOT NULL, 
	display_name TEXT, 
	description TEXT, 
	website TEXT, 
	contact_email TEXT, 
	onboarding_completed_at BIGINT, 
	pr_review_defaults JSON, 
	CONSTRAINT pk_organizations PRIMARY KEY (id), 
	CONSTRAINT uq_organizations_name UNIQUE (name)
);
INSERT INTO "organizations" VALUES('org_06636ffa1905dec2e25891a9','default','paid',1798182448725211,2,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE our_records (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	provider TEXT NOT NULL, 
	zone TEXT NOT NULL, 
	zone_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	writing_until BIGINT, 
	removed_at BIGINT, 
	withdraw_at BIGINT, 
	faults INTEGER DEFAULT '0' NOT NULL, 
	problem TEXT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_our_records PRIMARY KEY (id), 
	CONSTRAINT fk_our_records_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
CREATE TABLE outbox (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	body BLOB NOT NULL, 
	created_at BIGINT NOT NULL, 
	failures INTEGER DEFAULT '0' NOT NULL, 
	due_at BIGINT NOT NULL, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_outbox PRIMARY KEY (id), 
	CONSTRAINT fk_outbox_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "outbox" VALUES('mail_06636ffa1a7b1ba29da83c79','org_06636ffa1905dec2e25891a9','invited@default.test','Join default on domainproof',X'B1A3C42A226B935BF596120F0753C01CA968A4D609A91584C79749840189F13411D147F84C8FCA31A27A4E3AECBDF771E854D3580ACE5514C6386B9B3E182DD24533B721766F25604724C7CEA40CD00A90C5F7A229E3DBCE177B7ECB080B388BDE874319E71A5310CCB6D52323D4FAD681F52E328178D682E5296D40B4B62BB0C168AD505098EFDEB7202486090A4F13F2BA17BB0E088D1221AE60256C55309D2196621A9073B6859AD4833D53AE6AA72CD9203543A733DA2CD384F9CF69B4181C6FD5FD3B3DAD346047058846BB735CDF0E8DEDBAB034CE6C3F87D1545D2AFBD8B3BE38A760CCE7BFE26F028EDB21EB5B50945B04354E97ADC7CFF9E4794C4DCCAC53744E82F8E1D67F84B4F6264EF595F4F9BC5560985A95A2A52A1BD1D372E9BAF2465B8ABCB76D00D199DCAAE6605E4B74DEEC4334F64DA9A85CA778CED9147B0BBA475A9580C9944FE2',1798182448823057,0,1798182448823057,NULL,NULL);
CREATE TABLE publications (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	due_at BIGINT, 
	provider TEXT, 
	is_forced BOOLEAN DEFAULT '0' NOT NULL, 
	faults INTEGER DEFAULT '0' NOT NULL, 
	refusals INTEGER DEFAULT '0' NOT NULL, 
	problem TEXT, 
	published_at BIGINT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_publications PRIMARY KEY (id), 
	CONSTRAINT fk_publications_id FOREIGN KEY(id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_publications_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "publications" VALUES('dom_06636ffa1d1acb9e3e697213','org_06636ffa1905dec2e25891a9','automatic',1798182448994260,1798182448994260,NULL,0,0,0,NULL,NULL,NULL,NULL);
CREATE TABLE repositories (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	github_id TEXT NOT NULL, 
	full_name TEXT NOT NULL, 
	url TEXT NOT NULL, 
	default_branch TEXT NOT NULL, 
	is_private BOOLEAN NOT NULL, 
	connected_by TEXT NOT NULL, 
	connected_at BIGINT NOT NULL, 
	CONSTRAINT pk_repositories PRIMARY KEY (id), 
	CONSTRAINT fk_repositories_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_repositories_org_id_github_id UNIQUE (org_id, github_id)
);
INSERT INTO "repositories" VALUES('repo_06636ffa1cf7fb4a52ba2315','org_06636ffa1905dec2e25891a9','repo_06636ffa1cf7fb4a52ba2315','acme/shop','https://github.test/acme/shop','main',1,'operator',1798182448986118);
CREATE TABLE run_domains (
	domain_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	CONSTRAINT pk_run_domains PRIMARY KEY (domain_id, run_id), 
	CONSTRAINT fk_run_domains_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_domains_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_domains" VALUES('dom_06636ffa196d0f063eb2b266','run_06636ffa1c75aa3e47aec7e2');
INSERT INTO "run_domains" VALUES('dom_06636ffa196d0f063eb2b266','run_06636ffa1ca670adbfda65a4');
CREATE TABLE run_findings (
	run_id TEXT NOT NULL, 
	finding_id TEXT NOT NULL, 
	CONSTRAINT pk_run_findings PRIMARY KEY (run_id, finding_id), 
	CONSTRAINT fk_run_findings_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_findings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_findings" VALUES('run_06636ffa1c75aa3e47aec7e2','fnd_06636ffa1cce2136ae8d5358');
CREATE TABLE runs (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	scope_id TEXT NOT NULL, 
	started_by TEXT NOT NULL, 
	started_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	window_closes_at BIGINT, 
	status TEXT NOT NULL, 
	stop_code TEXT, 
	stop_reason TEXT, 
	ended_at BIGINT, 
	severity_breakdown JSON, 
	manifest JSON NOT NULL, 
	evidence JSON NOT NULL, 
	review_at BIGINT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT fk_runs_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES('run_06636ffa1c75aa3e47aec7e2','org_06636ffa1905dec2e25891a9','scp_06636ffa1a8c32cdbdd19cc5','tok_06636ffa192e4271f2377333',1798182448952490,1798268848952490,NULL,'finished',NULL,NULL,1798182448972496,'{"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}','{"run_id": "run_06636ffa1c75aa3e47aec7e2", "scope_id": "scp_06636ffa1a8c32cdbdd19cc5", "org_id": "org_06636ffa1905dec2e25891a9", "scan_type": "blackbox", "stop_by": "2026-12-26T07:07:28.952490+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_06636ffa1c28bc4c8de598dd", "kind": "api_spec", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "created_at": "2026-12-25T07:07:28.933132+00:00"}], "documents": [{"id": "doc_06636ffa1c3c2c28a1058dff", "kind": "document", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "created_at": "2026-12-25T07:07:28.938049+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_06636ffa196d0f063eb2b266", "target_id": "tgt_06636ffa1baf7ccda3bf073c", "method": "dns", "scheme": null, "verified_at": "2026-12-25T07:07:28.766289+00:00", "confirmed_at": "2026-12-25T07:07:28.759739+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2686782c182a15d3d0bdf2f76315b34"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2686782c182a15d3d0bdf2f76315b34"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}}], "left_out": []}',NULL,NULL,NULL);
INSERT INTO "runs" VALUES('run_06636ffa1ca670adbfda65a4','org_06636ffa1905dec2e25891a9','scp_06636ffa1a8c32cdbdd19cc5','tok_06636ffa192e4271f2377333',1798182448964987,1798268848964987,NULL,'running',NULL,NULL,NULL,'null','{"run_id": "run_06636ffa1ca670adbfda65a4", "scope_id": "scp_06636ffa1a8c32cdbdd19cc5", "org_id": "org_06636ffa1905dec2e25891a9", "scan_type": "blackbox", "stop_by": "2026-12-26T07:07:28.964987+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_06636ffa1c28bc4c8de598dd", "kind": "api_spec", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "created_at": "2026-12-25T07:07:28.933132+00:00"}], "documents": [{"id": "doc_06636ffa1c3c2c28a1058dff", "kind": "document", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "created_at": "2026-12-25T07:07:28.938049+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_06636ffa196d0f063eb2b266", "target_id": "tgt_06636ffa1baf7ccda3bf073c", "method": "dns", "scheme": null, "verified_at": "2026-12-25T07:07:28.766289+00:00", "confirmed_at": "2026-12-25T07:07:28.759739+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2686782c182a15d3d0bdf2f76315b34"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2686782c182a15d3d0bdf2f76315b34"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}}], "left_out": []}',1798182508964987,NULL,NULL);
CREATE TABLE scopes (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	name TEXT, 
	scan_type TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	status TEXT NOT NULL, 
	scope_enabled BOOLEAN NOT NULL, 
	excluded_sources JSON NOT NULL, 
	context_text TEXT NOT NULL, 
	repository_id TEXT, 
	notify_email_on_completion BOOLEAN NOT NULL, 
	notify_email_cc JSON NOT NULL, 
	excluded_paths JSON NOT NULL, 
	rate_limit_rps DOUBLE, 
	testing_window_start TEXT, 
	testing_window_end TEXT, 
	testing_window_timezone TEXT, 
	schedule_cron TEXT, 
	schedule_timezone TEXT NOT NULL, 
	next_run_at BIGINT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_scopes PRIMARY KEY (id), 
	CONSTRAINT fk_scopes_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_scopes_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE SET NULL
);
INSERT INTO "scopes" VALUES('scp_06636ffa1a8c32cdbdd19cc5','org_06636ffa1905dec2e25891a9',NULL,'blackbox',1798182448827452,'active',0,'[]','',NULL,0,'[]','[]',NULL,NULL,NULL,NULL,NULL,'UTC',NULL,NULL,NULL);
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	last_used_at BIGINT NOT NULL, 
	recovery_until BIGINT, 
	CONSTRAINT pk_sessions PRIMARY KEY (id), 
	CONSTRAINT fk_sessions_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_sessions_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "sessions" VALUES('ses_06636ffa1da7d0116c7e014f','usr_06636ffa190aaa9e15e4307b','8fe312becb256a168fbee1525e4eabdbe94e3d7e863c6b77e5d491bff7ccb976',1799392049030591,1798182449030591,1798184249030591);
CREATE TABLE setup_links (
	id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	created_by TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	last_used_at BIGINT, 
	CONSTRAINT pk_setup_links PRIMARY KEY (id), 
	CONSTRAINT fk_setup_links_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT uq_setup_links_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "setup_links" VALUES('stp_06636ffa1a0baebff16c652b','dom_06636ffa196d0f063eb2b266','95a5ce5a9e652f8a0eff35544ef33d373a5ec68705396a63a55fd80f78d3edd4','tok_06636ffa192e4271f2377333',1798182448794533,1798787248794533,NULL);
CREATE TABLE surfaces (
	id TEXT NOT NULL, 
	scope_id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	source TEXT NOT NULL, 
	classification TEXT NOT NULL, 
	found_on TEXT, 
	created_at BIGINT NOT NULL, 
	CONSTRAINT pk_surfaces PRIMARY KEY (id), 
	CONSTRAINT fk_surfaces_scope_id FOREIGN KEY(scope_id) REFERENCES scopes (id) ON DELETE CASCADE, 
	CONSTRAINT uq_surfaces_scope_id_host UNIQUE (scope_id, host)
);
INSERT INTO "surfaces" VALUES('srf_06636ffa1c4f5483e6dd6735','scp_06636ffa1a8c32cdbdd19cc5','cdn.other.test','third_party','accessible',NULL,1798182448942943);
CREATE TABLE targets (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	scope_id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	discover_at BIGINT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_targets PRIMARY KEY (id), 
	CONSTRAINT fk_targets_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT fk_targets_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_targets_scope_id FOREIGN KEY(scope_id) REFERENCES scopes (id) ON DELETE CASCADE, 
	CONSTRAINT uq_targets_scope_id_domain_id UNIQUE (scope_id, domain_id)
);
INSERT INTO "targets" VALUES('tgt_06636ffa1baf7ccda3bf073c','org_06636ffa1905dec2e25891a9','scp_06636ffa1a8c32cdbdd19cc5','dom_06636ffa196d0f063eb2b266',1798182448899945,NULL,NULL,NULL);
CREATE TABLE test_users (
	id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	username TEXT NOT NULL, 
	label TEXT, 
	login_url TEXT, 
	is_reusable BOOLEAN NOT NULL, 
	created_at BIGINT NOT NULL, 
	password BLOB NOT NULL, 
	totp_secret BLOB, 
	CONSTRAINT pk_test_users PRIMARY KEY (id), 
	CONSTRAINT fk_test_users_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE
);
INSERT INTO "test_users" VALUES('tu_06636ffa19f3667aa9fff779','dom_06636ffa196d0f063eb2b266','default-tester',NULL,NULL,1,1798182448788364,X'B1A3C42A226B935B4E0D752EFE67D31CE109955693B16C9EDC9C3E2D4459EEE0C31C001FB56DB4A6A4DC65F9',X'B1A3C42A226B935B5AD30F737DA42DAE2C721BE280E742C040EEBB7994B8483553DECD066053B01AC1499DA7F9F7C463EF89892C');
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	user_id TEXT, 
	secret_hash TEXT NOT NULL, 
	name TEXT NOT NULL, 
	hint TEXT NOT NULL, 
	role TEXT NOT NULL, 
	scopes JSON NOT NULL, 
	all_orgs BOOLEAN NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	last_used_at BIGINT, 
	CONSTRAINT pk_tokens PRIMARY KEY (id), 
	CONSTRAINT fk_tokens_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_tokens_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_tokens_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "tokens" VALUES('tok_06636ffa192e4271f2377333','org_06636ffa1905dec2e25891a9',NULL,'c16b7331809445ba28dafc41a756eaae7d8d6766d61909b44c2e9af4e2dd1fb9','API token','dpt_a4c8f9','owner','["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"]',0,1798182448737839,NULL,1798182448781409);
CREATE TABLE users (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	email TEXT, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	password_hash TEXT, 
	created_at BIGINT NOT NULL, 
	last_sign_in_at BIGINT, 
	last_client TEXT, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT fk_users_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_users_org_id_email UNIQUE (org_id, email)
);
INSERT INTO "users" VALUES('usr_06636ffa190aaa9e15e4307b','org_06636ffa1905dec2e25891a9',NULL,'Owner','owner',NULL,1798182448725211,1798182449030591,'127.0.0.1');
INSERT INTO "users" VALUES('usr_06636ffa1a525c099def7b15','org_06636ffa1905dec2e25891a9','member@default.test','member','member',NULL,1798182448812512,NULL,NULL);
CREATE TABLE webhook_deliveries (
	id TEXT NOT NULL, 
	endpoint_id TEXT NOT NULL, 
	event_id TEXT NOT NULL, 
	event_type TEXT NOT NULL, 
	body TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	status TEXT NOT NULL, 
	lane TEXT, 
	next_attempt_at BIGINT, 
	finished_at BIGINT, 
	attempts INTEGER DEFAULT '0' NOT NULL, 
	last_attempt_at BIGINT, 
	response_status INTEGER, 
	response_time BIGINT, 
	response_body TEXT, 
	error TEXT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_webhook_deliveries PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_deliveries_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES webhook_endpoints (id) ON DELETE CASCADE
);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636ffa19bb030c9be81657','whk_06636ffa1946eb12ff6f1e5b','evt_06636ffa19b5841979f1431f','domain.verified','{"created_at":"2026-12-25T07:07:28.766289+00:00","data":{"domain_id":"dom_06636ffa196d0f063eb2b266","failure_code":null,"method":"dns","status":"verified","value":"default-shop.test"},"id":"evt_06636ffa19b5841979f1431f","org_id":"org_06636ffa1905dec2e25891a9","type":"domain.verified"}',1798182448766289,'pending','deliveries',1798182448766289,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636ffa1c83efe1ad5999a7','whk_06636ffa1946eb12ff6f1e5b','evt_06636ffa1c8220c7f68ed562','run.started','{"created_at":"2026-12-25T07:07:28.952490+00:00","data":{"run_id":"run_06636ffa1c75aa3e47aec7e2","scope_id":"scp_06636ffa1a8c32cdbdd19cc5","status":"running"},"id":"evt_06636ffa1c8220c7f68ed562","org_id":"org_06636ffa1905dec2e25891a9","type":"run.started"}',1798182448952490,'pending','deliveries',1798182448952490,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636ffa1cac96568c7cc0d0','whk_06636ffa1946eb12ff6f1e5b','evt_06636ffa1caa074e20eb74b5','run.started','{"created_at":"2026-12-25T07:07:28.964987+00:00","data":{"run_id":"run_06636ffa1ca670adbfda65a4","scope_id":"scp_06636ffa1a8c32cdbdd19cc5","status":"running"},"id":"evt_06636ffa1caa074e20eb74b5","org_id":"org_06636ffa1905dec2e25891a9","type":"run.started"}',1798182448964987,'pending','deliveries',1798182448964987,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636ffa1cd6477f28d3df31','whk_06636ffa1946eb12ff6f1e5b','evt_06636ffa1cd47cbb8d698acb','finding.changed','{"created_at":"2026-12-25T07:07:28.972496+00:00","data":{"domain_id":"dom_06636ffa196d0f063eb2b266","finding_id":"fnd_06636ffa1cce2136ae8d5358","previous_status":null,"run_id":"run_06636ffa1c75aa3e47aec7e2","severity":"low","status":"open"},"id":"evt_06636ffa1cd47cbb8d698acb","org_id":"org_06636ffa1905dec2e25891a9","type":"finding.changed"}',1798182448972496,'pending','deliveries',1798182448972496,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636ffa1cdd1017b85f5512','whk_06636ffa1946eb12ff6f1e5b','evt_06636ffa1cdb52308888e36f','run.completed','{"created_at":"2026-12-25T07:07:28.972496+00:00","data":{"finding_count":1,"run_id":"run_06636ffa1c75aa3e47aec7e2","scope_id":"scp_06636ffa1a8c32cdbdd19cc5","severity_breakdown":{"critical":0,"high":0,"info":0,"low":1,"medium":0},"status":"finished"},"id":"evt_06636ffa1cdb52308888e36f","org_id":"org_06636ffa1905dec2e25891a9","type":"run.completed"}',1798182448972496,'pending','deliveries',1798182448972496,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE webhook_endpoints (
	id TEXT NOT NULL, 
	org_id TEXT, 
	host TEXT NOT NULL, 
	url BLOB NOT NULL, 
	secret BLOB NOT NULL, 
	event_types JSON NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	created_at BIGINT NOT NULL, 
	failing_since BIGINT, 
	last_failure_at BIGINT, 
	failing_for BIGINT, 
	CONSTRAINT pk_webhook_endpoints PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_endpoints_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "webhook_endpoints" VALUES('whk_06636ffa1946eb12ff6f1e5b','org_06636ffa1905dec2e25891a9','hooks.example.com',X'B1A3C42A226B935B57DA5C6D77CC32446DB7E7C444E0080AAFE871B7021AD22CC8B2B7B0CF2F9410E6E6375B67F4AE04D2BF2BD39E99069846B1D1AAFA30D301',X'B1A3C42A226B935B39BE34C2480196D001BF50A2CB8663B1E352983A9510A29F796C6BEBEAA8910A5642AAD311C1945CBE9F8F7689312E5CCDE97C0248FCAC64039C9A3BAE008C7804137443FD6DC4B00C0D0FA4808E43686A5FB556C90679D970C7D1D9D8EB61779D70','[]',1,1798182448745684,NULL,NULL,NULL);
CREATE TABLE webhook_manual_sends (
	id TEXT NOT NULL, 
	org_id TEXT, 
	sent_at BIGINT NOT NULL, 
	CONSTRAINT pk_webhook_manual_sends PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_manual_sends_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
CREATE INDEX ix_attempts_expires_at ON attempts (expires_at);
CREATE INDEX ix_connections_backlog_due_at ON connections (backlog_due_at);
CREATE INDEX ix_domains_org_id_id ON domains (org_id, id);
CREATE INDEX ix_domains_status_next_check_at ON domains (status, next_check_at);
CREATE INDEX ix_domains_status_org_id_next_check_at ON domains (status, org_id, next_check_at);
CREATE INDEX ix_events_created_at ON events (created_at);
CREATE INDEX ix_events_org_id ON events (org_id);
CREATE INDEX ix_logos_org_id ON logos (org_id);
CREATE INDEX ix_notifications_org_id ON notifications (org_id);
CREATE INDEX ix_oauth_flows_expires_at ON oauth_flows (expires_at);
CREATE INDEX ix_oauth_flows_org_id ON oauth_flows (org_id);
CREATE INDEX ix_our_records_domain_id ON our_records (domain_id);
CREATE INDEX ix_our_records_org_id_withdraw_at ON our_records (org_id, withdraw_at);
CREATE INDEX ix_our_records_withdraw_at ON our_records (withdraw_at);
CREATE INDEX ix_outbox_due_at ON outbox (due_at);
CREATE INDEX ix_outbox_org_id_due_at ON outbox (org_id, due_at);
CREATE INDEX ix_runs_org_id_id ON runs (org_id, id);
CREATE INDEX ix_runs_org_id_review_at ON runs (org_id, review_at);
CREATE INDEX ix_runs_review_at ON runs (review_at);
CREATE INDEX ix_runs_scope_id_id ON runs (scope_id, id);
CREATE INDEX ix_users_email ON users (email);
CREATE INDEX ix_webhook_endpoints_org_id ON webhook_endpoints (org_id);
CREATE INDEX ix_webhook_manual_sends_org_id ON webhook_manual_sends (org_id);
CREATE INDEX ix_findings_org_id ON findings (org_id);
CREATE INDEX ix_login_links_expires_at ON login_links (expires_at);
CREATE INDEX ix_login_links_user_id ON login_links (user_id);
CREATE INDEX ix_publications_org_id_stage_due_at ON publications (org_id, stage, due_at);
CREATE INDEX ix_publications_stage_due_at ON publications (stage, due_at);
CREATE INDEX ix_run_domains_run_id ON run_domains (run_id);
CREATE INDEX ix_scopes_next_run_at ON scopes (next_run_at);
CREATE INDEX ix_scopes_org_id_next_run_at ON scopes (org_id, next_run_at);
CREATE INDEX ix_scopes_repository_id ON scopes (repository_id);
CREATE INDEX ix_sessions_expires_at ON sessions (expires_at);
CREATE INDEX ix_sessions_user_id ON sessions (user_id);
CREATE INDEX ix_setup_links_domain_id ON setup_links (domain_id);
CREATE INDEX ix_test_users_domain_id ON test_users (domain_id);
CREATE INDEX ix_tokens_org_id ON tokens (org_id);
CREATE INDEX ix_tokens_user_id ON tokens (user_id);
CREATE INDEX ix_webhook_deliveries_endpoint_id_id ON webhook_deliveries (endpoint_id, id);
CREATE INDEX ix_webhook_deliveries_finished_at ON webhook_deliveries (finished_at);
CREATE INDEX ix_webhook_deliveries_lane_endpoint_id_next_attempt_at ON webhook_deliveries (lane, endpoint_id, next_attempt_at);
CREATE INDEX ix_webhook_deliveries_lane_next_attempt_at ON webhook_deliveries (lane, next_attempt_at);
CREATE INDEX ix_attachments_scope_id ON attachments (scope_id);
CREATE INDEX ix_invites_expires_at ON invites (expires_at);
CREATE INDEX ix_invites_token_id ON invites (token_id);
CREATE INDEX ix_invites_user_id ON invites (user_id);
CREATE INDEX ix_run_findings_finding_id ON run_findings (finding_id);
CREATE INDEX ix_targets_discover_at ON targets (discover_at);
CREATE INDEX ix_targets_domain_id ON targets (domain_id);
CREATE INDEX ix_targets_org_id_discover_at ON targets (org_id, discover_at);
COMMIT;
