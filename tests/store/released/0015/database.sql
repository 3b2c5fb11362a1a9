BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0015');
CREATE TABLE alert_channels (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE alert_messages (
	id TEXT NOT NULL, 
	channel_id TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	body TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	failures INTEGER DEFAULT '0' NOT NULL, 
	due_at BIGINT NOT NULL, 
	lease_id TEXT, 
	leased_until BIGINT, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_alert_messages_channel_id FOREIGN KEY(channel_id) REFERENCES alert_channels (id) ON DELETE CASCADE
);
CREATE TABLE alerts (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	domain_id TEXT, 
	message TEXT, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_alerts_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alerts_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE
);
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
INSERT INTO "attachments" VALUES('tgt_0663bf5441aefda30323420b','scp_0663bf54408dede3b450330d','api_spec','api.yaml',14,'4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9',1798523263758648,X'737761676765723A2027322E3027');
INSERT INTO "attachments" VALUES('doc_0663bf5441e4d62641103fbf','scp_0663bf54408dede3b450330d','document','notes.md',7,'360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4',1798523263771926,X'23204E6F746573');
CREATE TABLE attempts (
	id TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id)
);
INSERT INTO "attempts" VALUES('ecb117c9ba211c096d411063a122bb0382e132073b22c47407daaeafc64475bb',1,1798526863662001);
CREATE TABLE audit_entries (
	id TEXT NOT NULL, 
	org_id TEXT, 
	at BIGINT NOT NULL, 
	actor_id TEXT NOT NULL, 
	actor JSON NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	subject_name TEXT, 
	parent TEXT, 
	"before" JSON, 
	"after" JSON, 
	CONSTRAINT pk_audit_entries PRIMARY KEY (id), 
	CONSTRAINT fk_audit_entries_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "audit_entries" VALUES('aud_0663bf543d2d6e19167838a8','org_0663bf543cdf25600ce59b92',1798523263462766,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','token.created','tok_0663bf543d2d93ad585df81a','API token',NULL,'null','{"name": "API token", "role": "owner", "scopes": ["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"], "all_orgs": false, "user_id": null, "expires_at": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf543d7a2919167838a9','org_0663bf543cdf25600ce59b92',1798523263482409,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','webhook.added','whk_0663bf543d5eed757c52251a','hooks.example.com',NULL,'null','{"host": "hooks.example.com", "event_types": [], "enabled": true}');
INSERT INTO "audit_entries" VALUES('aud_0663bf543d8ea019167838aa','org_0663bf543cdf25600ce59b92',1798523263487648,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','domain.added','dom_0663bf543db087ad0bcd9246','default-shop.test',NULL,'null','{"host": "default-shop.test", "status": "pending", "metadata": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf543f789719167838ab','org_0663bf543cdf25600ce59b92',1798523263613079,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','test_user.added','tu_0663bf543f7849daf8df2f8d','default-tester','dom_0663bf543db087ad0bcd9246','null','{"username": "default-tester", "label": null, "has_totp": true, "is_reusable": true}');
INSERT INTO "audit_entries" VALUES('aud_0663bf543fa75619167838ac','org_0663bf543cdf25600ce59b92',1798523263625046,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','setup_link.created','stp_0663bf543fa76d57c7d8775c',NULL,'dom_0663bf543db087ad0bcd9246','null','{"expires_at": "2027-01-05T05:47:43.625046+00:00", "branded": false}');
INSERT INTO "audit_entries" VALUES('aud_0663bf544006a419167838ad','org_0663bf543cdf25600ce59b92',1798523263649444,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','org.profile_changed','org_0663bf543cdf25600ce59b92','default',NULL,'{"logo_id": null}','{"logo_id": "logo_0663bf544000d0fcc4ce0bc1"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf544037b119167838ae','org_0663bf543cdf25600ce59b92',1798523263662001,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','invite.created','inv_0663bf544037cb7bab1ddd59','invited@default.test',NULL,'null','{"email": "invited@default.test", "role": "member", "expires_at": "2027-01-05T05:47:43.662001+00:00"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf54408e0619167838af','org_0663bf543cdf25600ce59b92',1798523263684102,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','scope.created','scp_0663bf54408dede3b450330d',NULL,NULL,'null','{"name": null, "scan_type": "blackbox", "scope_enabled": false, "excluded_sources": [], "context_sha256": null, "repository_id": null, "notify_email_on_completion": false, "notify_email_cc": [], "excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null, "cron": null, "timezone": "UTC", "only_verified": false, "next_run_at": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5440db9019167838b0','org_0663bf543cdf25600ce59b92',1798523263703952,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','target.added','tgt_0663bf5440e0ec7e59e30af3','default-shop.test','scp_0663bf54408dede3b450330d','null','{"host": "default-shop.test"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5441b13819167838b1','org_0663bf543cdf25600ce59b92',1798523263758648,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','file.added','tgt_0663bf5441aefda30323420b','api.yaml','scp_0663bf54408dede3b450330d','null','{"filename": "api.yaml", "kind": "api_spec", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5441e51619167838b2','org_0663bf543cdf25600ce59b92',1798523263771926,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','file.added','doc_0663bf5441e4d62641103fbf','notes.md','scp_0663bf54408dede3b450330d','null','{"filename": "notes.md", "kind": "document", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf54421d6919167838b3','org_0663bf543cdf25600ce59b92',1798523263786345,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','surface.added','srf_0663bf54421d41736a7a60af','cdn.other.test','scp_0663bf54408dede3b450330d','null','{"host": "cdn.other.test", "source": "third_party", "classification": "accessible"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5442cf4e19167838b4','org_0663bf543cdf25600ce59b92',1798523263831886,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','run.started','run_0663bf5442a9b47e52544779',NULL,'scp_0663bf54408dede3b450330d','null','{"status": "running", "expires_at": "2026-12-30T05:47:43.821613+00:00", "only_verified": false, "command": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf54433bc819167838b5','org_0663bf543cdf25600ce59b92',1798523263859656,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','run.started','run_0663bf544329d33422301dfd',NULL,'scp_0663bf54408dede3b450330d','null','{"status": "running", "expires_at": "2026-12-30T05:47:43.854402+00:00", "only_verified": false, "command": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5443dd3c19167838b6','org_0663bf543cdf25600ce59b92',1798523263900988,'tok_0663bf543d2d93ad585df81a','{"type": "token", "id": "tok_0663bf543d2d93ad585df81a", "name": "API token", "user_id": null, "sudo_user": null}','run.ended','run_0663bf5442a9b47e52544779',NULL,'scp_0663bf54408dede3b450330d','{"status": "running", "finding_count": 0}','{"status": "finished", "finding_count": 1}');
INSERT INTO "audit_entries" VALUES('aud_0663bf544437d219167838b7','org_0663bf543cdf25600ce59b92',1798523263924178,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','connection.made','con_0663bf544437dff281c1a642','cloudflare',NULL,'null','{"provider": "cloudflare", "kind": "credentials", "account_label": "default", "connected_at": "2026-12-29T05:47:43.924178+00:00"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf54445aa219167838b8','org_0663bf543cdf25600ce59b92',1798523263933090,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','domain.added','dom_0663bf544460aacca4050b2d','pending.test',NULL,'null','{"host": "pending.test", "status": "pending", "metadata": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5445b4aa19167838b9','org_0663bf543cdf25600ce59b92',1798523264021674,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','member.login_link_created','usr_0663bf543ce543063a5bf7a7',NULL,NULL,'null','{"name": "Owner", "email": null, "role": "owner"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf5445e7d019167838ba','org_0663bf543cdf25600ce59b92',1798523264034768,'usr_0663bf543ce543063a5bf7a7','{"type": "user", "id": "usr_0663bf543ce543063a5bf7a7", "name": "Owner", "user_id": "usr_0663bf543ce543063a5bf7a7", "sudo_user": null}','member.signed_in','usr_0663bf543ce543063a5bf7a7',NULL,NULL,'null','{"name": "Owner", "email": null, "role": "owner", "client": "127.0.0.1", "by_login_link": true}');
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
INSERT INTO "connections" VALUES('con_0663bf544437dff281c1a642','org_0663bf543cdf25600ce59b92','cloudflare','credentials','default','operator',1798523263924178,'{}',X'5C5E863A79809820AA32A0975377C0B33FC2DCF18A846120EF64695F5B292EC0B9BAE75616AE84B28DFA596A4D54C693B03E35D618E6012E76',NULL,NULL,NULL,NULL,NULL,1798523263924178,'',NULL,NULL);
CREATE TABLE cover_updates (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	base TEXT NOT NULL, 
	after_id TEXT NOT NULL, 
	due_at BIGINT NOT NULL, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_cover_updates PRIMARY KEY (id), 
	CONSTRAINT fk_cover_updates_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
CREATE TABLE domain_connect (
	id TEXT NOT NULL, 
	provider_id TEXT NOT NULL, 
	provider_name TEXT NOT NULL, 
	key_domain TEXT NOT NULL, 
	logo_url TEXT, 
	brand TEXT NOT NULL, 
	redirect_domain TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	signing_key BLOB NOT NULL, 
	CONSTRAINT pk_domain_connect PRIMARY KEY (id)
);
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
	leased_until BIGINT, dissenting_servers TEXT, metadata JSON, covered_by TEXT, alias_of TEXT, state TEXT DEFAULT 'pending' NOT NULL, outage_since BIGINT, adopted_txt_host TEXT, adopted_txt_value TEXT, site_memory TEXT, 
	CONSTRAINT pk_domains PRIMARY KEY (id), 
	CONSTRAINT fk_domains_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_domains_org_id_host UNIQUE (org_id, host)
);
INSERT INTO "domains" VALUES('dom_0663bf543db087ad0bcd9246','org_0663bf543cdf25600ce59b92','default-shop.test','a7026e75232752d7de0281ec3632999e','service',1798523263487648,1798523263576216,1798523263487648,1798612548541503,0,1798523263515003,'verified','dns',NULL,1798523263576216,1798523263515003,NULL,NULL,NULL,NULL,NULL,NULL,'default-shop.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798523563515003,1,1,1798523263885622,NULL,NULL,NULL,NULL,NULL,NULL,'verified',NULL,NULL,NULL,NULL);
INSERT INTO "domains" VALUES('dom_0663bf544460aacca4050b2d','org_0663bf543cdf25600ce59b92','pending.test','f1ee5b0bd15da1a853ab3dff3e9d4693','service',1798523263933090,1798523264010501,1798523264010501,1798523273352519,0,1798523263946428,'pending',NULL,NULL,NULL,NULL,'txt_missing','There is no TXT record at _service-verify.pending.test. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=f1ee5b0bd15da1a853ab3dff3e9d4693".','dns',NULL,NULL,NULL,'pending.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798523563946428,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pending',NULL,NULL,NULL,NULL);
CREATE TABLE events (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	data JSON NOT NULL, 
	created_at BIGINT NOT NULL, position BIGINT, 
	CONSTRAINT pk_events PRIMARY KEY (id), 
	CONSTRAINT fk_events_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "events" VALUES('evt_0663bf543f1c10a03d355cd8','org_0663bf543cdf25600ce59b92','domain.verified','{"domain_id": "dom_0663bf543db087ad0bcd9246", "value": "default-shop.test", "status": "verified", "method": "dns", "failure_code": null}',1798523263576216,NULL);
INSERT INTO "events" VALUES('evt_0663bf5442c0a2f6e0776089','org_0663bf543cdf25600ce59b92','run.started','{"run_id": "run_0663bf5442a9b47e52544779", "scope_id": "scp_0663bf54408dede3b450330d", "status": "running"}',1798523263821613,NULL);
INSERT INTO "events" VALUES('evt_0663bf544331289944c9f6b1','org_0663bf543cdf25600ce59b92','run.started','{"run_id": "run_0663bf544329d33422301dfd", "scope_id": "scp_0663bf54408dede3b450330d", "status": "running"}',1798523263854402,NULL);
INSERT INTO "events" VALUES('evt_0663bf5443c35eb29b2c7467','org_0663bf543cdf25600ce59b92','finding.changed','{"domain_id": "dom_0663bf543db087ad0bcd9246", "run_id": "run_0663bf5442a9b47e52544779", "severity": "low", "status": "open", "finding_id": "fnd_0663bf5443b72526530b1488", "previous_status": null}',1798523263885622,NULL);
INSERT INTO "events" VALUES('evt_0663bf5443d68644bd911e1e','org_0663bf543cdf25600ce59b92','run.completed','{"run_id": "run_0663bf5442a9b47e52544779", "scope_id": "scp_0663bf54408dede3b450330d", "status": "finished", "finding_count": 1, "severity_breakdown": {"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}}',1798523263885622,NULL);
CREATE TABLE "findings" (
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
	CONSTRAINT fk_findings_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT uq_findings_org_id_host_fingerprint UNIQUE (org_id, host, fingerprint)
);
INSERT INTO "findings" VALUES('fnd_0663bf5443b72526530b1488','org_0663bf543cdf25600ce59b92','dom_0663bf543db087ad0bcd9246','9e4566da47411a8bb77c26a138f8cb98c64e46ed2d6a28213dd2098c75d515cd','default-shop.test','A title','low',NULL,NULL,'open','run_0663bf5442a9b47e52544779',1,1798523263885622,1798523263885622);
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
INSERT INTO "history" VALUES('dom_0663bf543db087ad0bcd9246',1,1798523263515003,1798523263515003,'verified','found','dns',NULL,NULL,NULL,'{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=a7026e75232752d7de0281ec3632999e"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=a7026e75232752d7de0281ec3632999e"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}');
INSERT INTO "history" VALUES('dom_0663bf544460aacca4050b2d',1,1798523263946428,1798523263946428,'pending','absent','dns',NULL,'txt_missing','There is no TXT record at _service-verify.pending.test. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=f1ee5b0bd15da1a853ab3dff3e9d4693".','{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}], "exchanges": [{"url": "https://pending.test/.well-known/service-verify-f1ee5b0bd15da1a853ab3dff3e9d4693.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/.well-known/service-verify-f1ee5b0bd15da1a853ab3dff3e9d4693.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "https://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}], "dnssec_validated": false}');
CREATE TABLE installation (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_installation PRIMARY KEY (name)
);
INSERT INTO "installation" VALUES('key_id','5c5e863a79809820');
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
	expires_at BIGINT NOT NULL, mail_id TEXT, mail_status TEXT, mail_refusal TEXT, 
	CONSTRAINT pk_invites PRIMARY KEY (id), 
	CONSTRAINT fk_invites_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_invites_token_id FOREIGN KEY(token_id) REFERENCES tokens (id) ON DELETE CASCADE, 
	CONSTRAINT fk_invites_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_invites_org_id_email UNIQUE (org_id, email), 
	CONSTRAINT uq_invites_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "invites" VALUES('inv_0663bf544037cb7bab1ddd59','org_0663bf543cdf25600ce59b92',NULL,'tok_0663bf543d2d93ad585df81a','75389930f08ed1b578037b11ac259b46facfc1ca075f64ccd02be7fbda3bab0b','invited@default.test','member','tok_0663bf543d2d93ad585df81a',1798523263662001,1799128063662001,'mail_0663bf544061f75100ff1003','queued',NULL);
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
INSERT INTO "logos" VALUES('logo_0663bf544000d0fcc4ce0bc1','org_0663bf543cdf25600ce59b92','image/png',X'89504E470D0A1A0A0000000D49484452000001000000010008000000007919F7BA000001CB49444154789CEDD0410D00200CC0C02DC1BF6590710F5A05CDCD7CDEAE3EC09D00F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E80DF01F6EA03DC031DF205F4B4B9A2D10000000049454E44AE426082');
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
	pr_review_defaults JSON, erasing_since BIGINT, 
	CONSTRAINT pk_organizations PRIMARY KEY (id), 
	CONSTRAINT uq_organizations_name UNIQUE (name)
);
INSERT INTO "organizations" VALUES('org_0663bf543cdf25600ce59b92','default','paid',1798523263442166,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "outbox" VALUES('mail_0663bf544061f75100ff1003','org_0663bf543cdf25600ce59b92','invited@default.test','Join default on domainproof',X'5C5E863A79809820F5ADCBAEAFD71604234BE31831FAE50C435A2F0952077F2C962810D4009D85B26F6B241B8AC222427129C4A90E3C6E1979E05D9F5D448C2DBFCBDA5584F173E78DCEF519732AA9507731BBAB8427DC41000CCBAD9A3FB13FFBBD2FD25768EE05CDF57A386873454EF8F570652E71EDDA4EC0F8CD49FDA3AA613819809603BA2170E665580CD293039275511209F3F8A8EF8CBC6109EAEA4723A0AAA8B8A4C5BF39113CE43FD3BCBA905293D4121B5A416B64F6FA84D23B8672E74784B435C2D21CCE4789C856F48746EC6DBBFB3AA47E768B7B3DB209F93587905A529596EFF8C195B317F07A7C1446BC1F3DF9F2218298FE467953DDC43AAF121FBF440D8B6885DB56933254F8972C51FD717E1E190626231E4725FF46507065B0C2D4A1622F760DD88D368C5677C4770326062FB56F54FD457A7AA73B392E046DE735E6DB3DD5413170',1798523263672858,0,1798523263672858,NULL,NULL);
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
INSERT INTO "publications" VALUES('dom_0663bf544460aacca4050b2d','org_0663bf543cdf25600ce59b92','automatic',1798523263933090,1798523263933090,NULL,0,0,0,NULL,NULL,NULL,NULL);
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
INSERT INTO "repositories" VALUES('repo_0663bf544423115c959a2f65','org_0663bf543cdf25600ce59b92','repo_0663bf544423115c959a2f65','acme/shop','https://github.test/acme/shop','main',1,'operator',1798523263918938);
CREATE TABLE run_attestations (
	run_id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	attestation JSON NOT NULL, 
	CONSTRAINT pk_run_attestations PRIMARY KEY (run_id, domain_id), 
	CONSTRAINT fk_run_attestations_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_attestations" VALUES('run_0663bf5442a9b47e52544779','dom_0663bf543db087ad0bcd9246','{"token": "a7026e75232752d7de0281ec3632999e", "brand": "service", "txt_host": "_service-verify.default-shop.test", "txt_value": "service-verify=a7026e75232752d7de0281ec3632999e", "adopted": false, "dnssec_chain": null, "no_chain_reason": "The check saw no DNSSEC: a zone is unsigned, or our resolver does not validate."}');
INSERT INTO "run_attestations" VALUES('run_0663bf544329d33422301dfd','dom_0663bf543db087ad0bcd9246','{"token": "a7026e75232752d7de0281ec3632999e", "brand": "service", "txt_host": "_service-verify.default-shop.test", "txt_value": "service-verify=a7026e75232752d7de0281ec3632999e", "adopted": false, "dnssec_chain": null, "no_chain_reason": "The check saw no DNSSEC: a zone is unsigned, or our resolver does not validate."}');
CREATE TABLE run_domains (
	domain_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	CONSTRAINT pk_run_domains PRIMARY KEY (domain_id, run_id), 
	CONSTRAINT fk_run_domains_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_domains_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_domains" VALUES('dom_0663bf543db087ad0bcd9246','run_0663bf5442a9b47e52544779');
INSERT INTO "run_domains" VALUES('dom_0663bf543db087ad0bcd9246','run_0663bf544329d33422301dfd');
CREATE TABLE run_findings (
	run_id TEXT NOT NULL, 
	finding_id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	description TEXT, 
	description_overwritten BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_run_findings PRIMARY KEY (run_id, finding_id), 
	CONSTRAINT fk_run_findings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_findings_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id) ON DELETE CASCADE
);
INSERT INTO "run_findings" VALUES('run_0663bf5442a9b47e52544779','fnd_0663bf5443b72526530b1488','A title',NULL,0);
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
	leased_until BIGINT, logins BLOB, findings_lost INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT fk_runs_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES('run_0663bf5442a9b47e52544779','org_0663bf543cdf25600ce59b92','scp_0663bf54408dede3b450330d','tok_0663bf543d2d93ad585df81a',1798523263821613,1798609663821613,NULL,'finished',NULL,NULL,1798523263885622,'{"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}','{"run_id": "run_0663bf5442a9b47e52544779", "scope_id": "scp_0663bf54408dede3b450330d", "org_id": "org_0663bf543cdf25600ce59b92", "scan_type": "blackbox", "stop_by": "2026-12-30T05:47:43.821613+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_0663bf5441aefda30323420b", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "kind": "api_spec", "created_at": "2026-12-29T05:47:43.758648+00:00"}], "documents": [{"id": "doc_0663bf5441e4d62641103fbf", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "kind": "document", "created_at": "2026-12-29T05:47:43.771926+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_0663bf543db087ad0bcd9246", "target_id": "tgt_0663bf5440e0ec7e59e30af3", "method": "dns", "scheme": null, "verified_at": "2026-12-29T05:47:43.576216+00:00", "confirmed_at": "2026-12-29T05:47:43.515003+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=a7026e75232752d7de0281ec3632999e"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=a7026e75232752d7de0281ec3632999e"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}, "covered_by": null, "wildcard": null, "alias_of": null, "alias_unknown": false}], "left_out": []}',NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES('run_0663bf544329d33422301dfd','org_0663bf543cdf25600ce59b92','scp_0663bf54408dede3b450330d','tok_0663bf543d2d93ad585df81a',1798523263854402,1798609663854402,NULL,'running',NULL,NULL,NULL,'null','{"run_id": "run_0663bf544329d33422301dfd", "scope_id": "scp_0663bf54408dede3b450330d", "org_id": "org_0663bf543cdf25600ce59b92", "scan_type": "blackbox", "stop_by": "2026-12-30T05:47:43.854402+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_0663bf5441aefda30323420b", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "kind": "api_spec", "created_at": "2026-12-29T05:47:43.758648+00:00"}], "documents": [{"id": "doc_0663bf5441e4d62641103fbf", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "kind": "document", "created_at": "2026-12-29T05:47:43.771926+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_0663bf543db087ad0bcd9246", "target_id": "tgt_0663bf5440e0ec7e59e30af3", "method": "dns", "scheme": null, "verified_at": "2026-12-29T05:47:43.576216+00:00", "confirmed_at": "2026-12-29T05:47:43.515003+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=a7026e75232752d7de0281ec3632999e"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=a7026e75232752d7de0281ec3632999e"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}, "covered_by": null, "wildcard": null, "alias_of": null, "alias_unknown": false}], "left_out": []}',1798523323854402,NULL,NULL,NULL,0);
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
	leased_until BIGINT, schedule_only_verified BOOLEAN DEFAULT '0' NOT NULL, skipped_at BIGINT, skip_reason TEXT, 
	CONSTRAINT pk_scopes PRIMARY KEY (id), 
	CONSTRAINT fk_scopes_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_scopes_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE SET NULL
);
INSERT INTO "scopes" VALUES('scp_0663bf54408dede3b450330d','org_0663bf543cdf25600ce59b92',NULL,'blackbox',1798523263684102,'active',0,'[]','',NULL,0,'[]','[]',NULL,NULL,NULL,NULL,NULL,'UTC',NULL,NULL,NULL,0,NULL,NULL);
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
INSERT INTO "sessions" VALUES('ses_0663bf5445ee293633b36cf4','usr_0663bf543ce543063a5bf7a7','62b2ab9623223874544939f90886c2cedc09583e9f389d988890e8ee8538be77',1799732864034768,1798523264034768,1798525064034768);
CREATE TABLE setup_links (
	id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	created_by TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	last_used_at BIGINT, branded BOOLEAN DEFAULT '0' NOT NULL, return_to TEXT, 
	CONSTRAINT pk_setup_links PRIMARY KEY (id), 
	CONSTRAINT fk_setup_links_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT uq_setup_links_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "setup_links" VALUES('stp_0663bf543fa76d57c7d8775c','dom_0663bf543db087ad0bcd9246','8caea2f387a1584b5b3108949b2b8cf22b5db608659193bdc8339819ac39f0d3','tok_0663bf543d2d93ad585df81a',1798523263625046,1799128063625046,NULL,0,NULL);
CREATE TABLE signing_keys (
	id TEXT NOT NULL, 
	public_key JSON NOT NULL, 
	private_key BLOB, 
	created_at BIGINT NOT NULL, 
	CONSTRAINT pk_signing_keys PRIMARY KEY (id)
);
CREATE TABLE site_polls (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	diagnose BOOLEAN NOT NULL, 
	due_at BIGINT NOT NULL, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_site_polls PRIMARY KEY (id), 
	CONSTRAINT fk_site_polls_id FOREIGN KEY(id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_site_polls_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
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
INSERT INTO "surfaces" VALUES('srf_0663bf54421d41736a7a60af','scp_0663bf54408dede3b450330d','cdn.other.test','third_party','accessible',NULL,1798523263786345);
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
INSERT INTO "targets" VALUES('tgt_0663bf5440e0ec7e59e30af3','org_0663bf543cdf25600ce59b92','scp_0663bf54408dede3b450330d','dom_0663bf543db087ad0bcd9246',1798523263703952,NULL,NULL,NULL);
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
INSERT INTO "test_users" VALUES('tu_0663bf543f7849daf8df2f8d','dom_0663bf543db087ad0bcd9246','default-tester',NULL,NULL,1,1798523263613079,X'5C5E863A79809820EB73FEAAA5B4CF48BA0BEAA4C4EB5286319436A9FA893BD662F97427E0E8665E05BF80FF',X'5C5E863A7980982086A077BF7DD6C3B2059EA4FC9398A1FB602D7275DE7D2BABF3A3381D670BDF63896A3F329472D45FD1D2CCF7');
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
INSERT INTO "tokens" VALUES('tok_0663bf543d2d93ad585df81a','org_0663bf543cdf25600ce59b92',NULL,'cbb51da1688c0536c3a4a269c4f82cd03b3649db09dc48278c681fbb32906c90','API token','dpt_51b739','owner','["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"]',0,1798523263462766,NULL,1798523263601620);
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
INSERT INTO "users" VALUES('usr_0663bf543ce543063a5bf7a7','org_0663bf543cdf25600ce59b92',NULL,'Owner','owner',NULL,1798523263442166,1798523264034768,'127.0.0.1');
INSERT INTO "users" VALUES('usr_0663bf54401a0a370a91851e','org_0663bf543cdf25600ce59b92','member@default.test','member','member',NULL,1798523263653942,NULL,NULL);
CREATE TABLE watches (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	began_at BIGINT NOT NULL, 
	seen_at BIGINT NOT NULL, 
	due_at BIGINT, 
	lease_id TEXT, 
	leased_until BIGINT, 
	CONSTRAINT pk_watches PRIMARY KEY (id), 
	CONSTRAINT fk_watches_id FOREIGN KEY(id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_watches_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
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
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf543f2797b7a1c77885','whk_0663bf543d5eed757c52251a','evt_0663bf543f1c10a03d355cd8','domain.verified','{"created_at":"2026-12-29T05:47:43.576216+00:00","data":{"domain_id":"dom_0663bf543db087ad0bcd9246","failure_code":null,"method":"dns","status":"verified","value":"default-shop.test"},"id":"evt_0663bf543f1c10a03d355cd8","org_id":"org_0663bf543cdf25600ce59b92","type":"domain.verified"}',1798523263576216,'pending','deliveries',1798523263576216,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf5442c49603830bedb7','whk_0663bf543d5eed757c52251a','evt_0663bf5442c0a2f6e0776089','run.started','{"created_at":"2026-12-29T05:47:43.821613+00:00","data":{"run_id":"run_0663bf5442a9b47e52544779","scope_id":"scp_0663bf54408dede3b450330d","status":"running"},"id":"evt_0663bf5442c0a2f6e0776089","org_id":"org_0663bf543cdf25600ce59b92","type":"run.started"}',1798523263821613,'pending','deliveries',1798523263821613,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf544334eaeb3a21f4eb','whk_0663bf543d5eed757c52251a','evt_0663bf544331289944c9f6b1','run.started','{"created_at":"2026-12-29T05:47:43.854402+00:00","data":{"run_id":"run_0663bf544329d33422301dfd","scope_id":"scp_0663bf54408dede3b450330d","status":"running"},"id":"evt_0663bf544331289944c9f6b1","org_id":"org_0663bf543cdf25600ce59b92","type":"run.started"}',1798523263854402,'pending','deliveries',1798523263854402,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf5443c7d8e4544ccfa3','whk_0663bf543d5eed757c52251a','evt_0663bf5443c35eb29b2c7467','finding.changed','{"created_at":"2026-12-29T05:47:43.885622+00:00","data":{"domain_id":"dom_0663bf543db087ad0bcd9246","finding_id":"fnd_0663bf5443b72526530b1488","previous_status":null,"run_id":"run_0663bf5442a9b47e52544779","severity":"low","status":"open"},"id":"evt_0663bf5443c35eb29b2c7467","org_id":"org_0663bf543cdf25600ce59b92","type":"finding.changed"}',1798523263885622,'pending','deliveries',1798523263885622,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf5443d9f5060ae6bee2','whk_0663bf543d5eed757c52251a','evt_0663bf5443d68644bd911e1e','run.completed','{"created_at":"2026-12-29T05:47:43.885622+00:00","data":{"finding_count":1,"run_id":"run_0663bf5442a9b47e52544779","scope_id":"scp_0663bf54408dede3b450330d","severity_breakdown":{"critical":0,"high":0,"info":0,"low":1,"medium":0},"status":"finished"},"id":"evt_0663bf5443d68644bd911e1e","org_id":"org_0663bf543cdf25600ce59b92","type":"run.completed"}',1798523263885622,'pending','deliveries',1798523263885622,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
	failing_for BIGINT, paused_until BIGINT, 
	CONSTRAINT pk_webhook_endpoints PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_endpoints_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "webhook_endpoints" VALUES('whk_0663bf543d5eed757c52251a','org_0663bf543cdf25600ce59b92','hooks.example.com',X'5C5E863A79809820B622ACC451EE22ECBBE8D15DAF1D236A6CEA99D6F08FFDA43E6DAADB34503460D813EB14034D9C08FC5F3E25528CD0E8F6E4D36721E1C8A1',X'5C5E863A7980982039CCD94AF415A5798687BD5565A6013B19C553932B0E3C3384A069EA5A6F8534C629F7CCD5A2CFA9460BF22F051B7784B07E61D011E80152EF30D4A6D77CD830C83763A9CADE6F43010A242059965A961F7D4F6B53297EB6DD17377A135F7FE5BDEA','[]',1,1798523263478531,NULL,NULL,NULL,NULL);
CREATE INDEX ix_attempts_expires_at ON attempts (expires_at);
CREATE INDEX ix_connections_backlog_due_at ON connections (backlog_due_at);
CREATE INDEX ix_domains_org_id_id ON domains (org_id, id);
CREATE INDEX ix_domains_status_next_check_at ON domains (status, next_check_at);
CREATE INDEX ix_domains_status_org_id_next_check_at ON domains (status, org_id, next_check_at);
CREATE INDEX ix_events_created_at ON events (created_at);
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
CREATE INDEX ix_users_email ON users (email);
CREATE INDEX ix_webhook_endpoints_org_id ON webhook_endpoints (org_id);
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
CREATE INDEX ix_targets_discover_at ON targets (discover_at);
CREATE INDEX ix_targets_domain_id ON targets (domain_id);
CREATE INDEX ix_targets_org_id_discover_at ON targets (org_id, discover_at);
CREATE INDEX ix_events_position_id ON events (position, id);
CREATE INDEX ix_events_org_id_position ON events (org_id, position);
CREATE INDEX ix_cover_updates_due_at ON cover_updates (due_at);
CREATE INDEX ix_cover_updates_org_id_due_at ON cover_updates (org_id, due_at);
CREATE INDEX ix_domains_org_id_state_id ON domains (org_id, state, id);
CREATE INDEX ix_domains_state_id ON domains (state, id);
CREATE INDEX ix_alerts_org_id ON alerts (org_id);
CREATE INDEX ix_alerts_domain_id ON alerts (domain_id);
CREATE INDEX ix_alerts_created_at ON alerts (created_at);
CREATE INDEX ix_alert_messages_due_at ON alert_messages (due_at);
CREATE INDEX ix_alert_messages_channel_id_due_at ON alert_messages (channel_id, due_at);
CREATE INDEX ix_site_polls_due_at ON site_polls (due_at);
CREATE INDEX ix_site_polls_org_id_due_at ON site_polls (org_id, due_at);
CREATE INDEX ix_watches_due_at ON watches (due_at);
CREATE INDEX ix_watches_org_id_due_at ON watches (org_id, due_at);
CREATE INDEX ix_domains_org_id_state_updated_at_id ON domains (org_id, state, updated_at, id);
CREATE INDEX ix_domains_state_updated_at_id ON domains (state, updated_at, id);
CREATE INDEX ix_domains_host_verified_at ON domains (host, verified_at);
CREATE INDEX ix_runs_org_id_status_id ON runs (org_id, status, id);
CREATE INDEX ix_runs_org_id_scope_id_id ON runs (org_id, scope_id, id);
CREATE INDEX ix_runs_org_id_scope_id_status_id ON runs (org_id, scope_id, status, id);
CREATE INDEX ix_runs_ended_at ON runs (ended_at);
CREATE INDEX ix_scopes_org_id_id ON scopes (org_id, id);
CREATE INDEX ix_webhook_endpoints_paused_until ON webhook_endpoints (paused_until);
CREATE INDEX ix_audit_entries_org_id_id ON audit_entries (org_id, id);
CREATE INDEX ix_audit_entries_actor_id_org_id_id ON audit_entries (actor_id, org_id, id);
CREATE INDEX ix_audit_entries_action_org_id_id ON audit_entries (action, org_id, id);
CREATE INDEX ix_audit_entries_subject_org_id_id ON audit_entries (subject, org_id, id);
CREATE INDEX ix_audit_entries_subject_name_org_id_id ON audit_entries (subject_name, org_id, id);
CREATE INDEX ix_audit_entries_parent_org_id_id ON audit_entries (parent, org_id, id);
CREATE INDEX ix_findings_domain_id_status_id ON findings (domain_id, status, id);
CREATE INDEX ix_findings_org_id_status_severity_id ON findings (org_id, status, severity, id);
CREATE INDEX ix_findings_org_id_host_status_severity_id ON findings (org_id, host, status, severity, id);
CREATE INDEX ix_run_findings_finding_id ON run_findings (finding_id);
COMMIT;
