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
INSERT INTO "attachments" VALUES('tgt_06636fe7f657de085b259c03','scp_06636fe7f252bce767ddaa98','api_spec','api.yaml',14,'4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9',1798182144464938,X'737761676765723A2027322E3027');
INSERT INTO "attachments" VALUES('doc_06636fe7f66b2d87815ebb72','scp_06636fe7f252bce767ddaa98','document','notes.md',7,'360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4',1798182144469822,X'23204E6F746573');
CREATE TABLE attempts (
	id TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id)
);
INSERT INTO "attempts" VALUES('c1bc07f84ae2e37f65e5d25eddf285006af7ee47d0a8f00a1a2551a74c98b52d',1,1798185744188145);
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
INSERT INTO "connections" VALUES('con_06636fe7f768c18cdaabf6ec','org_06636fe7f0ac0bdbe331f304','cloudflare','credentials','default','operator',1798182144534716,'{}',X'D5981B23F5DFE3777E5ED02C8E747472DB1549FEAE8AA1D34B411F51873F77996AE8C761532328C28907240109B18B895B329EA0B45865FD2C',NULL,NULL,NULL,NULL,NULL,1798182144534716,'',NULL,NULL);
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
INSERT INTO "domains" VALUES('dom_06636fe7f13cee3f9892e9c8','org_06636fe7f0ac0bdbe331f304','default-shop.test','1b414bd36b917d317cd74728f97433a4','service',1798182144125102,1798182144142461,1798182144125102,1798268251043391,0,1798182144135907,'verified','dns',NULL,1798182144142461,1798182144135907,NULL,NULL,NULL,NULL,NULL,NULL,'default-shop.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798182444135907,1,1,1798182144512229,NULL,NULL);
INSERT INTO "domains" VALUES('dom_06636fe7f782d5092b7aae83','org_06636fe7f0ac0bdbe331f304','pending.test','d91a7f2b47bb3b30325df3dfb75b9df8','service',1798182144540593,1798182144563542,1798182144563542,1798182155407015,0,1798182144546637,'pending',NULL,NULL,NULL,NULL,'txt_missing','There is no TXT record at _service-verify.pending.test yet. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=d91a7f2b47bb3b30325df3dfb75b9df8".','dns',NULL,NULL,NULL,'pending.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798182444546637,1,NULL,NULL,NULL,NULL);
CREATE TABLE events (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	data JSON NOT NULL, 
	created_at BIGINT NOT NULL, 
	CONSTRAINT pk_events PRIMARY KEY (id), 
	CONSTRAINT fk_events_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "events" VALUES('evt_06636fe7f18b421eaa82465c','org_06636fe7f0ac0bdbe331f304','domain.verified','{"domain_id": "dom_06636fe7f13cee3f9892e9c8", "value": "default-shop.test", "status": "verified", "method": "dns", "failure_code": null}',1798182144142461);
INSERT INTO "events" VALUES('evt_06636fe7f6bd01a99bc3bde9','org_06636fe7f0ac0bdbe331f304','run.started','{"run_id": "run_06636fe7f6af00f4e4508785", "scope_id": "scp_06636fe7f252bce767ddaa98", "status": "running"}',1798182144486897);
INSERT INTO "events" VALUES('evt_06636fe7f6e81de17a93dbca','org_06636fe7f0ac0bdbe331f304','run.started','{"run_id": "run_06636fe7f6e4846a84d9a28c", "scope_id": "scp_06636fe7f252bce767ddaa98", "status": "running"}',1798182144500626);
INSERT INTO "events" VALUES('evt_06636fe7f733749f017603e8','org_06636fe7f0ac0bdbe331f304','finding.changed','{"domain_id": "dom_06636fe7f13cee3f9892e9c8", "run_id": "run_06636fe7f6af00f4e4508785", "severity": "low", "status": "open", "finding_id": "fnd_06636fe7f71d21efaeaefa72", "previous_status": null}',1798182144512229);
INSERT INTO "events" VALUES('evt_06636fe7f73ac63fab942c5c','org_06636fe7f0ac0bdbe331f304','run.completed','{"run_id": "run_06636fe7f6af00f4e4508785", "scope_id": "scp_06636fe7f252bce767ddaa98", "status": "finished", "finding_count": 1, "severity_breakdown": {"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}}',1798182144512229);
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
INSERT INTO "findings" VALUES('fnd_06636fe7f71d21efaeaefa72','org_06636fe7f0ac0bdbe331f304','dom_06636fe7f13cee3f9892e9c8','9e4566da47411a8bb77c26a138f8cb98c64e46ed2d6a28213dd2098c75d515cd','default-shop.test','A title','low',NULL,NULL,'open','run_06636fe7f6af00f4e4508785',1,1798182144512229,1798182144512229);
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
INSERT INTO "history" VALUES('dom_06636fe7f13cee3f9892e9c8',1,1798182144135907,1798182144135907,'verified','found','dns',NULL,NULL,NULL,'{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=1b414bd36b917d317cd74728f97433a4"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=1b414bd36b917d317cd74728f97433a4"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}');
INSERT INTO "history" VALUES('dom_06636fe7f782d5092b7aae83',1,1798182144546637,1798182144546637,'pending','absent','dns',NULL,'txt_missing','There is no TXT record at _service-verify.pending.test yet. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=d91a7f2b47bb3b30325df3dfb75b9df8".','{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}], "exchanges": [{"url": "https://pending.test/.well-known/service-verify-d91a7f2b47bb3b30325df3dfb75b9df8.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/.well-known/service-verify-d91a7f2b47bb3b30325df3dfb75b9df8.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "https://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}], "dnssec_validated": false}');
CREATE TABLE installation (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_installation PRIMARY KEY (name)
);
INSERT INTO "installation" VALUES('key_id','d5981b23f5dfe377');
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
INSERT INTO "invites" VALUES('inv_06636fe7f21f0bdd7d78ffad','org_06636fe7f0ac0bdbe331f304',NULL,'tok_06636fe7f0e4eca99b231a09','b1ce5213f50462ad66bce4bb15aa76b6a863acde10d93e0963df81436a35f635','invited@default.test','member','tok_06636fe7f0e4eca99b231a09',1798182144188145,1798786944188145);
CREATE TABLE login_links (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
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
INSERT INTO "logos" VALUES('logo_06636fe7f200fa18b583a1fc','org_06636fe7f0ac0bdbe331f304','image/png',X'89504E470D0A1A0A0000000D49484452000001000000010008000000007919F7BA000001CB49444154789CEDD0410D00200CC0C02DC1BF6590710F5A05CDCD7CDEAE3EC09D00F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E80DF01F6EA03DC031DF205F4B4B9A2D10000000049454E44AE426082');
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
INSERT INTO "organizations" VALUES('org_06636fe7f0ac0bdbe331f304','default','paid',1798182144092907,2,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "outbox" VALUES('mail_06636fe7f23aacb146249e3f','org_06636fe7f0ac0bdbe331f304','invited@default.test','Join default on domainproof',X'D5981B23F5DFE377E56B3A0C97862FBF4C7918F183264C63804D4A9B5F9038FEF48198703A4A72FC0F339F826B721BCED1E5AF1DFEB96D444F8787C774D4FC05C8A9FB796F6C893B04CC4361CAA7722080F1EAE55CF4E7C2A973609309337DB676C3836001786BDE014614BB44100BC943218FB60223B973471A06D6D00DA91E1490B4B1644204928BAA29A4B673B6AFF9EAA5E6E6F0DB908C22B2DAB80C35D31A866BBA1404D021BB17E250CE888A62A9AB75F61F6991F3B664AD6BE9F88CD8D6D31FD97CB5DCA317CC68A960B004C8C4A30AA0237800DAAB3E7D9B07A7C6E794F92FE32A6CAA5C92D17CC2E57C2A95F9E14901170A680F3B4B24015503CFC7461F0242B300E355AA0D9A04471F8E001566FF7D4F7ED93FCE774F7148704084F567A0E225F2440CAB1222A14170F9883F7A58579C97A2D05A2D89F38EFD1EA045DA03230D6D49947DC1B33D',1798182144195221,0,1798182144195221,NULL,NULL);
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
INSERT INTO "publications" VALUES('dom_06636fe7f782d5092b7aae83','org_06636fe7f0ac0bdbe331f304','automatic',1798182144540593,1798182144540593,NULL,0,0,0,NULL,NULL,NULL,NULL);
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
INSERT INTO "repositories" VALUES('repo_06636fe7f75ce251e5887179','org_06636fe7f0ac0bdbe331f304','repo_06636fe7f75ce251e5887179','acme/shop','https://github.test/acme/shop','main',1,'operator',1798182144531692);
CREATE TABLE run_domains (
	domain_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	CONSTRAINT pk_run_domains PRIMARY KEY (domain_id, run_id), 
	CONSTRAINT fk_run_domains_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_domains_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_domains" VALUES('dom_06636fe7f13cee3f9892e9c8','run_06636fe7f6af00f4e4508785');
INSERT INTO "run_domains" VALUES('dom_06636fe7f13cee3f9892e9c8','run_06636fe7f6e4846a84d9a28c');
CREATE TABLE run_findings (
	run_id TEXT NOT NULL, 
	finding_id TEXT NOT NULL, 
	CONSTRAINT pk_run_findings PRIMARY KEY (run_id, finding_id), 
	CONSTRAINT fk_run_findings_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_findings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_findings" VALUES('run_06636fe7f6af00f4e4508785','fnd_06636fe7f71d21efaeaefa72');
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
INSERT INTO "runs" VALUES('run_06636fe7f6af00f4e4508785','org_06636fe7f0ac0bdbe331f304','scp_06636fe7f252bce767ddaa98','tok_06636fe7f0e4eca99b231a09',1798182144486897,1798268544486897,NULL,'finished',NULL,NULL,1798182144512229,'{"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}','{"run_id": "run_06636fe7f6af00f4e4508785", "scope_id": "scp_06636fe7f252bce767ddaa98", "org_id": "org_06636fe7f0ac0bdbe331f304", "scan_type": "blackbox", "stop_by": "2026-12-26T07:02:24.486897+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_06636fe7f657de085b259c03", "kind": "api_spec", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "created_at": "2026-12-25T07:02:24.464938+00:00"}], "documents": [{"id": "doc_06636fe7f66b2d87815ebb72", "kind": "document", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "created_at": "2026-12-25T07:02:24.469822+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_06636fe7f13cee3f9892e9c8", "target_id": "tgt_06636fe7f4e2c6bcd4d2dff5", "method": "dns", "scheme": null, "verified_at": "2026-12-25T07:02:24.142461+00:00", "confirmed_at": "2026-12-25T07:02:24.135907+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=1b414bd36b917d317cd74728f97433a4"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=1b414bd36b917d317cd74728f97433a4"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}}], "left_out": []}',NULL,NULL,NULL);
INSERT INTO "runs" VALUES('run_06636fe7f6e4846a84d9a28c','org_06636fe7f0ac0bdbe331f304','scp_06636fe7f252bce767ddaa98','tok_06636fe7f0e4eca99b231a09',1798182144500626,1798268544500626,NULL,'running',NULL,NULL,NULL,'null','{"run_id": "run_06636fe7f6e4846a84d9a28c", "scope_id": "scp_06636fe7f252bce767ddaa98", "org_id": "org_06636fe7f0ac0bdbe331f304", "scan_type": "blackbox", "stop_by": "2026-12-26T07:02:24.500626+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_06636fe7f657de085b259c03", "kind": "api_spec", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "created_at": "2026-12-25T07:02:24.464938+00:00"}], "documents": [{"id": "doc_06636fe7f66b2d87815ebb72", "kind": "document", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "created_at": "2026-12-25T07:02:24.469822+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_06636fe7f13cee3f9892e9c8", "target_id": "tgt_06636fe7f4e2c6bcd4d2dff5", "method": "dns", "scheme": null, "verified_at": "2026-12-25T07:02:24.142461+00:00", "confirmed_at": "2026-12-25T07:02:24.135907+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=1b414bd36b917d317cd74728f97433a4"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=1b414bd36b917d317cd74728f97433a4"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}}], "left_out": []}',1798182204500626,NULL,NULL);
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
INSERT INTO "scopes" VALUES('scp_06636fe7f252bce767ddaa98','org_06636fe7f0ac0bdbe331f304',NULL,'blackbox',1798182144201415,'active',0,'[]','',NULL,0,'[]','[]',NULL,NULL,NULL,NULL,NULL,'UTC',NULL,NULL,NULL);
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
INSERT INTO "sessions" VALUES('ses_06636fe7f7f2dea3f7c00132','usr_06636fe7f0b13cfbae3597b3','729fba9f13fbec7e92f82ce723f46c1a0d5107e8dc58fa3eef4736057a58350a',1799391744569277,1798182144569277,1798183944569277);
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
INSERT INTO "setup_links" VALUES('stp_06636fe7f1cfff8248ca3bf2','dom_06636fe7f13cee3f9892e9c8','d1d80b5300f9a5a13d915af59adff936579dd94aa10553d580887120e3a3ca65','tok_06636fe7f0e4eca99b231a09',1798182144167924,1798786944167924,NULL);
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
INSERT INTO "surfaces" VALUES('srf_06636fe7f6803b9d7bc908ac','scp_06636fe7f252bce767ddaa98','cdn.other.test','third_party','accessible',NULL,1798182144475259);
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
INSERT INTO "targets" VALUES('tgt_06636fe7f4e2c6bcd4d2dff5','org_06636fe7f0ac0bdbe331f304','scp_06636fe7f252bce767ddaa98','dom_06636fe7f13cee3f9892e9c8',1798182144367288,NULL,NULL,NULL);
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
INSERT INTO "test_users" VALUES('tu_06636fe7f1b7f94c153fbfce','dom_06636fe7f13cee3f9892e9c8','default-tester',NULL,NULL,1,1798182144161819,X'D5981B23F5DFE377A0FA08ED1DE0F382C8F4A4E7E003C836C4E7AF2EA84B8E83491B201404DD9F7D55145988',X'D5981B23F5DFE377242AA6FAC92980EC57B50BA62DE14917D3B406F87F7506F86D90E3D59382AA046EC2A905D587645C112F9C52');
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
INSERT INTO "tokens" VALUES('tok_06636fe7f0e4eca99b231a09','org_06636fe7f0ac0bdbe331f304',NULL,'5670d80e3ec203a94dfd2523e2acab6ef0667b3837a27cc7175ec221cc96c4e9','API token','dpt_f762e8','owner','["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"]',0,1798182144107742,NULL,1798182144156628);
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
INSERT INTO "users" VALUES('usr_06636fe7f0b13cfbae3597b3','org_06636fe7f0ac0bdbe331f304',NULL,'Owner','owner',NULL,1798182144092907,1798182144569277,'127.0.0.1');
INSERT INTO "users" VALUES('usr_06636fe7f20f59114ba0e945','org_06636fe7f0ac0bdbe331f304','member@default.test','member','member',NULL,1798182144183945,NULL,NULL);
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
INSERT INTO "webhook_deliveries" VALUES('dlv_06636fe7f191100188051d12','whk_06636fe7f1124566bf27c1a7','evt_06636fe7f18b421eaa82465c','domain.verified','{"created_at":"2026-12-25T07:02:24.142461+00:00","data":{"domain_id":"dom_06636fe7f13cee3f9892e9c8","failure_code":null,"method":"dns","status":"verified","value":"default-shop.test"},"id":"evt_06636fe7f18b421eaa82465c","org_id":"org_06636fe7f0ac0bdbe331f304","type":"domain.verified"}',1798182144142461,'pending','deliveries',1798182144142461,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636fe7f6bef435993f142f','whk_06636fe7f1124566bf27c1a7','evt_06636fe7f6bd01a99bc3bde9','run.started','{"created_at":"2026-12-25T07:02:24.486897+00:00","data":{"run_id":"run_06636fe7f6af00f4e4508785","scope_id":"scp_06636fe7f252bce767ddaa98","status":"running"},"id":"evt_06636fe7f6bd01a99bc3bde9","org_id":"org_06636fe7f0ac0bdbe331f304","type":"run.started"}',1798182144486897,'pending','deliveries',1798182144486897,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636fe7f6e9b8ccb5731099','whk_06636fe7f1124566bf27c1a7','evt_06636fe7f6e81de17a93dbca','run.started','{"created_at":"2026-12-25T07:02:24.500626+00:00","data":{"run_id":"run_06636fe7f6e4846a84d9a28c","scope_id":"scp_06636fe7f252bce767ddaa98","status":"running"},"id":"evt_06636fe7f6e81de17a93dbca","org_id":"org_06636fe7f0ac0bdbe331f304","type":"run.started"}',1798182144500626,'pending','deliveries',1798182144500626,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636fe7f7357bccea984a7f','whk_06636fe7f1124566bf27c1a7','evt_06636fe7f733749f017603e8','finding.changed','{"created_at":"2026-12-25T07:02:24.512229+00:00","data":{"domain_id":"dom_06636fe7f13cee3f9892e9c8","finding_id":"fnd_06636fe7f71d21efaeaefa72","previous_status":null,"run_id":"run_06636fe7f6af00f4e4508785","severity":"low","status":"open"},"id":"evt_06636fe7f733749f017603e8","org_id":"org_06636fe7f0ac0bdbe331f304","type":"finding.changed"}',1798182144512229,'pending','deliveries',1798182144512229,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_06636fe7f744b6f90c18ad43','whk_06636fe7f1124566bf27c1a7','evt_06636fe7f73ac63fab942c5c','run.completed','{"created_at":"2026-12-25T07:02:24.512229+00:00","data":{"finding_count":1,"run_id":"run_06636fe7f6af00f4e4508785","scope_id":"scp_06636fe7f252bce767ddaa98","severity_breakdown":{"critical":0,"high":0,"info":0,"low":1,"medium":0},"status":"finished"},"id":"evt_06636fe7f73ac63fab942c5c","org_id":"org_06636fe7f0ac0bdbe331f304","type":"run.completed"}',1798182144512229,'pending','deliveries',1798182144512229,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "webhook_endpoints" VALUES('whk_06636fe7f1124566bf27c1a7','org_06636fe7f0ac0bdbe331f304','hooks.example.com',X'D5981B23F5DFE377A362072E5C01850364DD484EB3E961FBD52838DC64D92E644A755D9DF71578608A39C72994F6EDAED0B1B294348368DBB24736C11638568F',X'D5981B23F5DFE377EED29AABB51816694C5ECD304FD53A111E35FCB3F298A5BAB5D2FDB38B08AE535F320132F062449BC366363D4747384255073D38EEB4C0D3EB3D06C6A8DD97C5938CDA368F8A365DF0C73A603D457489FF0E3C3A354B9756698191F6AEA8C6D99EE4','[]',1,1798182144120613,NULL,NULL,NULL);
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
