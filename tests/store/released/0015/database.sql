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
INSERT INTO "attachments" VALUES('tgt_0663bf1f0f61b13fbf782d9b','scp_0663bf1f0daad9e5fbe9a84a','api_spec','api.yaml',14,'4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9',1798522371269233,X'737761676765723A2027322E3027');
INSERT INTO "attachments" VALUES('doc_0663bf1f0f9c98d9178ae92d','scp_0663bf1f0daad9e5fbe9a84a','document','notes.md',7,'360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4',1798522371284190,X'23204E6F746573');
CREATE TABLE attempts (
	id TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id)
);
INSERT INTO "attempts" VALUES('b505c2ac1ab99e7e1455c6d3eb7f73b81a78c993f6d8bf21f709de1790bfa31b',1,1798525971101656);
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
INSERT INTO "audit_entries" VALUES('aud_0663bf1f077e2354715d87d4','org_0663bf1f06fe36db3237b6ff',1798522370752035,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','token.created','tok_0663bf1f077e42f5c5b1a547','API token',NULL,'null','{"name": "API token", "role": "owner", "scopes": ["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"], "all_orgs": false, "user_id": null, "expires_at": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f08077254715d87d5','org_0663bf1f06fe36db3237b6ff',1798522370787186,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','webhook.added','whk_0663bf1f07da5b710d0b94a3','hooks.example.com',NULL,'null','{"host": "hooks.example.com", "event_types": [], "enabled": true}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f08242e54715d87d6','org_0663bf1f06fe36db3237b6ff',1798522370794542,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','domain.added','dom_0663bf1f08498fea98d61b99','default-shop.test',NULL,'null','{"host": "default-shop.test", "status": "pending", "metadata": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0b4c0e54715d87d7','org_0663bf1f06fe36db3237b6ff',1798522371001358,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','test_user.added','tu_0663bf1f0b4bd058b5b08fe3','default-tester','dom_0663bf1f08498fea98d61b99','null','{"username": "default-tester", "label": null, "has_totp": true, "is_reusable": true}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0bb5c254715d87d8','org_0663bf1f06fe36db3237b6ff',1798522371028418,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','setup_link.created','stp_0663bf1f0bb5dca77e4ebdbd',NULL,'dom_0663bf1f08498fea98d61b99','null','{"expires_at": "2027-01-05T05:32:51.028418+00:00", "branded": false}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0c635054715d87d9','org_0663bf1f06fe36db3237b6ff',1798522371072848,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','org.profile_changed','org_0663bf1f06fe36db3237b6ff','default',NULL,'{"logo_id": null}','{"logo_id": "logo_0663bf1f0c4af5a83ec62465"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0cd3d854715d87da','org_0663bf1f06fe36db3237b6ff',1798522371101656,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','invite.created','inv_0663bf1f0cd3fb0d4f8be8cf','invited@default.test',NULL,'null','{"email": "invited@default.test", "role": "member", "expires_at": "2027-01-05T05:32:51.101656+00:00"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0daaf654715d87db','org_0663bf1f06fe36db3237b6ff',1798522371156726,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','scope.created','scp_0663bf1f0daad9e5fbe9a84a',NULL,NULL,'null','{"name": null, "scan_type": "blackbox", "scope_enabled": false, "excluded_sources": [], "context_sha256": null, "repository_id": null, "notify_email_on_completion": false, "notify_email_cc": [], "excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null, "cron": null, "timezone": "UTC", "only_verified": false, "next_run_at": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0e20b654715d87dc','org_0663bf1f06fe36db3237b6ff',1798522371186870,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','target.added','tgt_0663bf1f0e2693b2eeda75d2','default-shop.test','scp_0663bf1f0daad9e5fbe9a84a','null','{"host": "default-shop.test"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0f627154715d87dd','org_0663bf1f06fe36db3237b6ff',1798522371269233,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','file.added','tgt_0663bf1f0f61b13fbf782d9b','api.yaml','scp_0663bf1f0daad9e5fbe9a84a','null','{"filename": "api.yaml", "kind": "api_spec", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f0f9cde54715d87de','org_0663bf1f06fe36db3237b6ff',1798522371284190,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','file.added','doc_0663bf1f0f9c98d9178ae92d','notes.md','scp_0663bf1f0daad9e5fbe9a84a','null','{"filename": "notes.md", "kind": "document", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f10089e54715d87df','org_0663bf1f06fe36db3237b6ff',1798522371311774,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','surface.added','srf_0663bf1f10087c1c5ea97e9e','cdn.other.test','scp_0663bf1f0daad9e5fbe9a84a','null','{"host": "cdn.other.test", "source": "third_party", "classification": "accessible"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f110cb554715d87e0','org_0663bf1f06fe36db3237b6ff',1798522371378357,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','run.started','run_0663bf1f10d80f678bf07708',NULL,'scp_0663bf1f0daad9e5fbe9a84a','null','{"status": "running", "expires_at": "2026-12-30T05:32:51.364411+00:00", "only_verified": false, "command": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f11977054715d87e1','org_0663bf1f06fe36db3237b6ff',1798522371413872,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','run.started','run_0663bf1f11796351af3852cd',NULL,'scp_0663bf1f0daad9e5fbe9a84a','null','{"status": "running", "expires_at": "2026-12-30T05:32:51.405583+00:00", "only_verified": false, "command": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f12a0f154715d87e2','org_0663bf1f06fe36db3237b6ff',1798522371481841,'tok_0663bf1f077e42f5c5b1a547','{"type": "token", "id": "tok_0663bf1f077e42f5c5b1a547", "name": "API token", "user_id": null, "sudo_user": null}','run.ended','run_0663bf1f10d80f678bf07708',NULL,'scp_0663bf1f0daad9e5fbe9a84a','{"status": "running", "finding_count": 0}','{"status": "finished", "finding_count": 1}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f131ee154715d87e3','org_0663bf1f06fe36db3237b6ff',1798522371514081,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','connection.made','con_0663bf1f131ef2d1978c8992','cloudflare',NULL,'null','{"provider": "cloudflare", "kind": "credentials", "account_label": "default", "connected_at": "2026-12-29T05:32:51.514081+00:00"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f1395dd54715d87e4','org_0663bf1f06fe36db3237b6ff',1798522371544541,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','domain.added','dom_0663bf1f139e98c9529650f9','pending.test',NULL,'null','{"host": "pending.test", "status": "pending", "metadata": null}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f16187e54715d87e5','org_0663bf1f06fe36db3237b6ff',1798522371709054,'operator','{"type": "operator", "id": "operator", "name": "root", "user_id": null, "sudo_user": null}','member.login_link_created','usr_0663bf1f0707540288c7e7d7',NULL,NULL,'null','{"name": "Owner", "email": null, "role": "owner"}');
INSERT INTO "audit_entries" VALUES('aud_0663bf1f16547d54715d87e6','org_0663bf1f06fe36db3237b6ff',1798522371724413,'usr_0663bf1f0707540288c7e7d7','{"type": "user", "id": "usr_0663bf1f0707540288c7e7d7", "name": "Owner", "user_id": "usr_0663bf1f0707540288c7e7d7", "sudo_user": null}','member.signed_in','usr_0663bf1f0707540288c7e7d7',NULL,NULL,'null','{"name": "Owner", "email": null, "role": "owner", "client": "127.0.0.1", "by_login_link": true}');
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
INSERT INTO "connections" VALUES('con_0663bf1f131ef2d1978c8992','org_0663bf1f06fe36db3237b6ff','cloudflare','credentials','default','operator',1798522371514081,'{}',X'1140C3A502D4B7B4D8504AEFAE0D1FD770495137E0959DC828B1FB3173922F98EB36843613313F6BE0636F33CE3A89228333E0D085D9F9F21B',NULL,NULL,NULL,NULL,NULL,1798522371514081,'',NULL,NULL);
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
INSERT INTO "domains" VALUES('dom_0663bf1f08498fea98d61b99','org_0663bf1f06fe36db3237b6ff','default-shop.test','d2a8eebeee9d1a93d0f35ca6278295fe','service',1798522370794542,1798522370933816,1798522370794542,1798610277560206,0,1798522370835335,'verified','dns',NULL,1798522370933816,1798522370835335,NULL,NULL,NULL,NULL,NULL,NULL,'default-shop.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798522670835335,1,1,1798522371453957,NULL,NULL,NULL,NULL,NULL,NULL,'verified',NULL,NULL,NULL,NULL);
INSERT INTO "domains" VALUES('dom_0663bf1f139e98c9529650f9','org_0663bf1f06fe36db3237b6ff','pending.test','eb114d6add29dcd9640c1c349af1d3c7','service',1798522371544541,1798522371699040,1798522371699040,1798522380797315,0,1798522371568124,'pending',NULL,NULL,NULL,NULL,'txt_missing','There is no TXT record at _service-verify.pending.test. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=eb114d6add29dcd9640c1c349af1d3c7".','dns',NULL,NULL,NULL,'pending.test',NULL,'[["ns1.dns.test",["127.0.0.11"]],["ns2.dns.test",["127.0.0.12"]]]',1798522671568124,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pending',NULL,NULL,NULL,NULL);
CREATE TABLE events (
	id TEXT NOT NULL, 
	org_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	data JSON NOT NULL, 
	created_at BIGINT NOT NULL, position BIGINT, 
	CONSTRAINT pk_events PRIMARY KEY (id), 
	CONSTRAINT fk_events_org_id FOREIGN KEY(org_id) REFERENCES organizations (id) ON DELETE CASCADE
);
INSERT INTO "events" VALUES('evt_0663bf1f0aa1be28b51a6795','org_0663bf1f06fe36db3237b6ff','domain.verified','{"domain_id": "dom_0663bf1f08498fea98d61b99", "value": "default-shop.test", "status": "verified", "method": "dns", "failure_code": null}',1798522370933816,NULL);
INSERT INTO "events" VALUES('evt_0663bf1f10f78f01c0ea9262','org_0663bf1f06fe36db3237b6ff','run.started','{"run_id": "run_0663bf1f10d80f678bf07708", "scope_id": "scp_0663bf1f0daad9e5fbe9a84a", "status": "running"}',1798522371364411,NULL);
INSERT INTO "events" VALUES('evt_0663bf1f11897102d3f9e884','org_0663bf1f06fe36db3237b6ff','run.started','{"run_id": "run_0663bf1f11796351af3852cd", "scope_id": "scp_0663bf1f0daad9e5fbe9a84a", "status": "running"}',1798522371405583,NULL);
INSERT INTO "events" VALUES('evt_0663bf1f126368ca59ecae1e','org_0663bf1f06fe36db3237b6ff','finding.changed','{"domain_id": "dom_0663bf1f08498fea98d61b99", "run_id": "run_0663bf1f10d80f678bf07708", "severity": "low", "status": "open", "finding_id": "fnd_0663bf1f12556b6aa485e6c5", "previous_status": null}',1798522371453957,NULL);
INSERT INTO "events" VALUES('evt_0663bf1f129a1f5ff1a88152','org_0663bf1f06fe36db3237b6ff','run.completed','{"run_id": "run_0663bf1f10d80f678bf07708", "scope_id": "scp_0663bf1f0daad9e5fbe9a84a", "status": "finished", "finding_count": 1, "severity_breakdown": {"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}}',1798522371453957,NULL);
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
INSERT INTO "findings" VALUES('fnd_0663bf1f12556b6aa485e6c5','org_0663bf1f06fe36db3237b6ff','dom_0663bf1f08498fea98d61b99','9e4566da47411a8bb77c26a138f8cb98c64e46ed2d6a28213dd2098c75d515cd','default-shop.test','A title','low',NULL,NULL,'open','run_0663bf1f10d80f678bf07708',1,1798522371453957,1798522371453957);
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
INSERT INTO "history" VALUES('dom_0663bf1f08498fea98d61b99',1,1798522370835335,1798522370835335,'verified','found','dns',NULL,NULL,NULL,'{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2a8eebeee9d1a93d0f35ca6278295fe"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2a8eebeee9d1a93d0f35ca6278295fe"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}');
INSERT INTO "history" VALUES('dom_0663bf1f139e98c9529650f9',1,1798522371568124,1798522371568124,'pending','absent','dns',NULL,'txt_missing','There is no TXT record at _service-verify.pending.test. In the DNS settings of pending.test, add a TXT record with the name "_service-verify" and the value "service-verify=eb114d6add29dcd9640c1c349af1d3c7".','{"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.pending.test", "status": "no such name", "values": [], "has_proof": false}], "exchanges": [{"url": "https://pending.test/.well-known/service-verify-eb114d6add29dcd9640c1c349af1d3c7.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/.well-known/service-verify-eb114d6add29dcd9640c1c349af1d3c7.txt", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "https://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}, {"url": "http://pending.test/", "address": null, "status": null, "detail": "pending.test has no address in DNS. Add an A or AAAA record that points to the web server."}], "dnssec_validated": false}');
CREATE TABLE installation (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_installation PRIMARY KEY (name)
);
INSERT INTO "installation" VALUES('key_id','1140c3a502d4b7b4');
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
INSERT INTO "invites" VALUES('inv_0663bf1f0cd3fb0d4f8be8cf','org_0663bf1f06fe36db3237b6ff',NULL,'tok_0663bf1f077e42f5c5b1a547','a9360ccdda17722cd4643b666f6c813bf3d8205b6d4648283411b13b72032cd6','invited@default.test','member','tok_0663bf1f077e42f5c5b1a547',1798522371101656,1799127171101656,'mail_0663bf1f0d4dd56fa372e00a','queued',NULL);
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
INSERT INTO "logos" VALUES('logo_0663bf1f0c4af5a83ec62465','org_0663bf1f06fe36db3237b6ff','image/png',X'89504E470D0A1A0A0000000D49484452000001000000010008000000007919F7BA000001CB49444154789CEDD0410D00200CC0C02DC1BF6590710F5A05CDCD7CDEAE3EC09D00F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E8000F4012E80DF01F6EA03DC031DF205F4B4B9A2D10000000049454E44AE426082');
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
INSERT INTO "organizations" VALUES('org_0663bf1f06fe36db3237b6ff','default','paid',1798522370717467,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "outbox" VALUES('mail_0663bf1f0d4dd56fa372e00a','org_0663bf1f06fe36db3237b6ff','invited@default.test','Join default on domainproof',X'1140C3A502D4B7B44C2EB169632522D3193EF5FC25EDA3A5F2CA2FEB96F3FEA8E026430A403050F48B2F9AA83DECCD202F6FD2879AA0450839E8574878468C9675FFE5F3C2E8BB59944FF6A107E9AC80F8D5F3A9157EEC3F26987B3C4B569FB6B0BF29C85B67434FD597034666F4F563287BE725BAD546EA79F86CFF8AA0B2D8A21344919D995C8EEBEC41555E980F7FDBAA5376DAA011FA9E4FC494A10E0C56F7F308E7D6B97B710837BCAAB5091871A88802359D8C8ED0D1B7B865560CEE7CF7E46A5A923E84DAE48742E25FD3BB7A0DBE06786F5BB417F12F31D5D84D078D135D4D390AC71C871A17D87A0CB4B4AB7D9FCD897367FD58437A72C62E213E91216AE3AF3A602E00989E922C3DCD2149AD6587968EABCA0FD11731298E6A8442CA19E4BE26EFA76C746A614002B4C83EF0DB298B38D6C8CA3E875EE9BB12D9A83ED7E84339A333AD9DB9722D',1798522371132921,0,1798522371132921,NULL,NULL);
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
INSERT INTO "publications" VALUES('dom_0663bf1f139e98c9529650f9','org_0663bf1f06fe36db3237b6ff','automatic',1798522371544541,1798522371544541,NULL,0,0,0,NULL,NULL,NULL,NULL);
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
INSERT INTO "repositories" VALUES('repo_0663bf1f12f48d69b72264b8','org_0663bf1f06fe36db3237b6ff','repo_0663bf1f12f48d69b72264b8','acme/shop','https://github.test/acme/shop','main',1,'operator',1798522371503269);
CREATE TABLE run_attestations (
	run_id TEXT NOT NULL, 
	domain_id TEXT NOT NULL, 
	attestation JSON NOT NULL, 
	CONSTRAINT pk_run_attestations PRIMARY KEY (run_id, domain_id), 
	CONSTRAINT fk_run_attestations_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_attestations" VALUES('run_0663bf1f10d80f678bf07708','dom_0663bf1f08498fea98d61b99','{"token": "d2a8eebeee9d1a93d0f35ca6278295fe", "brand": "service", "txt_host": "_service-verify.default-shop.test", "txt_value": "service-verify=d2a8eebeee9d1a93d0f35ca6278295fe", "adopted": false, "dnssec_chain": null, "no_chain_reason": "The check saw no DNSSEC: a zone is unsigned, or our resolver does not validate."}');
INSERT INTO "run_attestations" VALUES('run_0663bf1f11796351af3852cd','dom_0663bf1f08498fea98d61b99','{"token": "d2a8eebeee9d1a93d0f35ca6278295fe", "brand": "service", "txt_host": "_service-verify.default-shop.test", "txt_value": "service-verify=d2a8eebeee9d1a93d0f35ca6278295fe", "adopted": false, "dnssec_chain": null, "no_chain_reason": "The check saw no DNSSEC: a zone is unsigned, or our resolver does not validate."}');
CREATE TABLE run_domains (
	domain_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	CONSTRAINT pk_run_domains PRIMARY KEY (domain_id, run_id), 
	CONSTRAINT fk_run_domains_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_domains_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_domains" VALUES('dom_0663bf1f08498fea98d61b99','run_0663bf1f10d80f678bf07708');
INSERT INTO "run_domains" VALUES('dom_0663bf1f08498fea98d61b99','run_0663bf1f11796351af3852cd');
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
INSERT INTO "run_findings" VALUES('run_0663bf1f10d80f678bf07708','fnd_0663bf1f12556b6aa485e6c5','A title',NULL,0);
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
INSERT INTO "runs" VALUES('run_0663bf1f10d80f678bf07708','org_0663bf1f06fe36db3237b6ff','scp_0663bf1f0daad9e5fbe9a84a','tok_0663bf1f077e42f5c5b1a547',1798522371364411,1798608771364411,NULL,'finished',NULL,NULL,1798522371453957,'{"critical": 0, "high": 0, "medium": 0, "low": 1, "info": 0}','{"run_id": "run_0663bf1f10d80f678bf07708", "scope_id": "scp_0663bf1f0daad9e5fbe9a84a", "org_id": "org_0663bf1f06fe36db3237b6ff", "scan_type": "blackbox", "stop_by": "2026-12-30T05:32:51.364411+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_0663bf1f0f61b13fbf782d9b", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "kind": "api_spec", "created_at": "2026-12-29T05:32:51.269233+00:00"}], "documents": [{"id": "doc_0663bf1f0f9c98d9178ae92d", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "kind": "document", "created_at": "2026-12-29T05:32:51.284190+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_0663bf1f08498fea98d61b99", "target_id": "tgt_0663bf1f0e2693b2eeda75d2", "method": "dns", "scheme": null, "verified_at": "2026-12-29T05:32:50.933816+00:00", "confirmed_at": "2026-12-29T05:32:50.835335+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2a8eebeee9d1a93d0f35ca6278295fe"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2a8eebeee9d1a93d0f35ca6278295fe"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}, "covered_by": null, "wildcard": null, "alias_of": null, "alias_unknown": false}], "left_out": []}',NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES('run_0663bf1f11796351af3852cd','org_0663bf1f06fe36db3237b6ff','scp_0663bf1f0daad9e5fbe9a84a','tok_0663bf1f077e42f5c5b1a547',1798522371405583,1798608771405583,NULL,'running',NULL,NULL,NULL,'null','{"run_id": "run_0663bf1f11796351af3852cd", "scope_id": "scp_0663bf1f0daad9e5fbe9a84a", "org_id": "org_0663bf1f06fe36db3237b6ff", "scan_type": "blackbox", "stop_by": "2026-12-30T05:32:51.405583+00:00", "attackable": ["default-shop.test"], "accessible": ["cdn.other.test"], "out_of_scope": [], "constraints": {"excluded_paths": [], "rate_limit_rps": null, "testing_window_start": null, "testing_window_end": null, "testing_window_timezone": null}, "context_text": "", "repository": null, "api_specs": [{"id": "tgt_0663bf1f0f61b13fbf782d9b", "filename": "api.yaml", "size": 14, "sha256": "4c0a434d94e66e232872b544cbd23f7e78f1c0a8b70444f86a814a022c8e1ab9", "kind": "api_spec", "created_at": "2026-12-29T05:32:51.269233+00:00"}], "documents": [{"id": "doc_0663bf1f0f9c98d9178ae92d", "filename": "notes.md", "size": 7, "sha256": "360aa5ebfa18efd19f60eb2432c11d53e21586ff3a392ca246980970de15f0c4", "kind": "document", "created_at": "2026-12-29T05:32:51.284190+00:00"}]}','{"proofs": [{"host": "default-shop.test", "domain_id": "dom_0663bf1f08498fea98d61b99", "target_id": "tgt_0663bf1f0e2693b2eeda75d2", "method": "dns", "scheme": null, "verified_at": "2026-12-29T05:32:50.933816+00:00", "confirmed_at": "2026-12-29T05:32:50.835335+00:00", "seen": {"answers": [{"server": "ns1.dns.test", "address": "127.0.0.11", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2a8eebeee9d1a93d0f35ca6278295fe"], "has_proof": true}, {"server": "ns2.dns.test", "address": "127.0.0.12", "name": "_service-verify.default-shop.test", "status": "answered", "values": ["service-verify=d2a8eebeee9d1a93d0f35ca6278295fe"], "has_proof": true}], "exchanges": [], "dnssec_validated": false}, "covered_by": null, "wildcard": null, "alias_of": null, "alias_unknown": false}], "left_out": []}',1798522431405583,NULL,NULL,NULL,0);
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
INSERT INTO "scopes" VALUES('scp_0663bf1f0daad9e5fbe9a84a','org_0663bf1f06fe36db3237b6ff',NULL,'blackbox',1798522371156726,'active',0,'[]','',NULL,0,'[]','[]',NULL,NULL,NULL,NULL,NULL,'UTC',NULL,NULL,NULL,0,NULL,NULL);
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
INSERT INTO "sessions" VALUES('ses_0663bf1f165826a62b3eff76','usr_0663bf1f0707540288c7e7d7','ca723f3c6ee7790e6af06bd67010643513f0c9d31d71941fd712d4dc2617c289',1799731971724413,1798522371724413,1798524171724413);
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
INSERT INTO "setup_links" VALUES('stp_0663bf1f0bb5dca77e4ebdbd','dom_0663bf1f08498fea98d61b99','ceb6b80136bc3cb3237306e8580c2a47e43f821a3620a5eeedc5153f4c424d63','tok_0663bf1f077e42f5c5b1a547',1798522371028418,1799127171028418,NULL,0,NULL);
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
INSERT INTO "surfaces" VALUES('srf_0663bf1f10087c1c5ea97e9e','scp_0663bf1f0daad9e5fbe9a84a','cdn.other.test','third_party','accessible',NULL,1798522371311774);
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
INSERT INTO "targets" VALUES('tgt_0663bf1f0e2693b2eeda75d2','org_0663bf1f06fe36db3237b6ff','scp_0663bf1f0daad9e5fbe9a84a','dom_0663bf1f08498fea98d61b99',1798522371186870,NULL,NULL,NULL);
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
INSERT INTO "test_users" VALUES('tu_0663bf1f0b4bd058b5b08fe3','dom_0663bf1f08498fea98d61b99','default-tester',NULL,NULL,1,1798522371001358,X'1140C3A502D4B7B40AB1F21FEA2A8A0B811BB2EA4C517CCB337B2DEC71D765AF9D69F138F7DAEED005DEE611',X'1140C3A502D4B7B4E07349FE9CF984FD8EE696B56CE0B89DDCFA51C5CC2049AC2244446EEB4C9B2A487635AB5E18B70AFF8F1912');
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
INSERT INTO "tokens" VALUES('tok_0663bf1f077e42f5c5b1a547','org_0663bf1f06fe36db3237b6ff',NULL,'b090d5f6aa649a95d08c487de3ab068ebf89f1f1fd299a3d5aa058c197055023','API token','dpt_ef4df2','owner','["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"]',0,1798522370752035,NULL,1798522370983621);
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
INSERT INTO "users" VALUES('usr_0663bf1f0707540288c7e7d7','org_0663bf1f06fe36db3237b6ff',NULL,'Owner','owner',NULL,1798522370717467,1798522371724413,'127.0.0.1');
INSERT INTO "users" VALUES('usr_0663bf1f0c86e895ca35b54a','org_0663bf1f06fe36db3237b6ff','member@default.test','member','member',NULL,1798522371078625,NULL,NULL);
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
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf1f0ac1d26aa9204a72','whk_0663bf1f07da5b710d0b94a3','evt_0663bf1f0aa1be28b51a6795','domain.verified','{"created_at":"2026-12-29T05:32:50.933816+00:00","data":{"domain_id":"dom_0663bf1f08498fea98d61b99","failure_code":null,"method":"dns","status":"verified","value":"default-shop.test"},"id":"evt_0663bf1f0aa1be28b51a6795","org_id":"org_0663bf1f06fe36db3237b6ff","type":"domain.verified"}',1798522370933816,'pending','deliveries',1798522370933816,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf1f10fb0e4e28f315fb','whk_0663bf1f07da5b710d0b94a3','evt_0663bf1f10f78f01c0ea9262','run.started','{"created_at":"2026-12-29T05:32:51.364411+00:00","data":{"run_id":"run_0663bf1f10d80f678bf07708","scope_id":"scp_0663bf1f0daad9e5fbe9a84a","status":"running"},"id":"evt_0663bf1f10f78f01c0ea9262","org_id":"org_0663bf1f06fe36db3237b6ff","type":"run.started"}',1798522371364411,'pending','deliveries',1798522371364411,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf1f118e4457d39a210c','whk_0663bf1f07da5b710d0b94a3','evt_0663bf1f11897102d3f9e884','run.started','{"created_at":"2026-12-29T05:32:51.405583+00:00","data":{"run_id":"run_0663bf1f11796351af3852cd","scope_id":"scp_0663bf1f0daad9e5fbe9a84a","status":"running"},"id":"evt_0663bf1f11897102d3f9e884","org_id":"org_0663bf1f06fe36db3237b6ff","type":"run.started"}',1798522371405583,'pending','deliveries',1798522371405583,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf1f12788c26d757a569','whk_0663bf1f07da5b710d0b94a3','evt_0663bf1f126368ca59ecae1e','finding.changed','{"created_at":"2026-12-29T05:32:51.453957+00:00","data":{"domain_id":"dom_0663bf1f08498fea98d61b99","finding_id":"fnd_0663bf1f12556b6aa485e6c5","previous_status":null,"run_id":"run_0663bf1f10d80f678bf07708","severity":"low","status":"open"},"id":"evt_0663bf1f126368ca59ecae1e","org_id":"org_0663bf1f06fe36db3237b6ff","type":"finding.changed"}',1798522371453957,'pending','deliveries',1798522371453957,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "webhook_deliveries" VALUES('dlv_0663bf1f129e11a30a7f3150','whk_0663bf1f07da5b710d0b94a3','evt_0663bf1f129a1f5ff1a88152','run.completed','{"created_at":"2026-12-29T05:32:51.453957+00:00","data":{"finding_count":1,"run_id":"run_0663bf1f10d80f678bf07708","scope_id":"scp_0663bf1f0daad9e5fbe9a84a","severity_breakdown":{"critical":0,"high":0,"info":0,"low":1,"medium":0},"status":"finished"},"id":"evt_0663bf1f129a1f5ff1a88152","org_id":"org_0663bf1f06fe36db3237b6ff","type":"run.completed"}',1798522371453957,'pending','deliveries',1798522371453957,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "webhook_endpoints" VALUES('whk_0663bf1f07da5b710d0b94a3','org_0663bf1f06fe36db3237b6ff','hooks.example.com',X'1140C3A502D4B7B474CACA1DFCA21CF5C3B992935CA05953391496A936135F13D314FFA46128AF1785E994BFC9496499000E39A4C8ECEF0045649F77868E4E8E',X'1140C3A502D4B7B4253B0C863853999000E6BC7758DB3C13BAB5D4D439179E8D122BD92BFBE904C945462B1DBC96595A1FD0694DFA8720BDE1C274D3A16C747745EBF56B5E37ADEA60899B41CAB71D18027805AB67902146D2615F002E47B8BDB833E4CB654E21B746AF','[]',1,1798522370780869,NULL,NULL,NULL,NULL);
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
CREATE INDEX ix_findings_domain_id_id ON findings (domain_id, id);
CREATE INDEX ix_findings_domain_id_status_id ON findings (domain_id, status, id);
CREATE INDEX ix_findings_org_id_id ON findings (org_id, id);
CREATE INDEX ix_findings_org_id_severity_id ON findings (org_id, severity, id);
CREATE INDEX ix_run_findings_finding_id ON run_findings (finding_id);
COMMIT;
