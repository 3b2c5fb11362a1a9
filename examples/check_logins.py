#!/usr/bin/env python3
"""The smallest useful runner: it reviews the briefing that it is given, and contacts no host.

domainproof run SCOPE_ID -- python3 examples/check_logins.py
"""

import json
import sys

briefing = json.load(sys.stdin)
findings = []

for host in briefing["manifest"]["attackable"]:
    print(f"Looking at {host}", file=sys.stderr)  # standard output is for findings alone
    users = [user for user in briefing["test_users"] if user["host"] == host]
    if not users:
        findings.append({"host": host, "title": "No test user to sign in with", "severity": "info"})
    for user in users:
        if len(user["password"]) < 12:
            title = f"The test user {user['username']} has a short password"
            findings.append({"host": host, "title": title, "severity": "low"})

json.dump({"findings": findings}, sys.stdout)
