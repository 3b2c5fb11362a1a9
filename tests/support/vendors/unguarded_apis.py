"""Vendors that replace whole record sets, and promise no check of what they replace."""

import httpx

from tests.support.vendors.account import PAGE_SIZE, TOKEN, NotFoundError, ok
from tests.support.vendors.strict import StrictAccount, VendorError, in_quotes

WRITES = ("POST", "PUT", "PATCH", "DELETE")


class FakeDesec(StrictAccount):
    provider = "desec"
    url = "https://desec.io/api/v1"
    NAMESERVERS = ("ns1.desec.io", "ns2.desec.org")
    quotes = True
    lowest_ttl = 3600
    limits = ((("GET",), 10, 1), (("GET",), 50, 60), (WRITES, 2, 1), (WRITES, 15, 60), (WRITES, 100, 3600))

    def token_of(self, request):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return token if scheme == "Token" else None

    def answer(self, request, path, query, body):
        if not request.url.path.endswith("/"):
            return httpx.Response(301, headers={"Location": f"{request.url.path}/"})
        match request.method, path:
            case "GET", ["domains"]:
                if len(self.zones) > PAGE_SIZE and "cursor" not in query:
                    raise VendorError(400, "Pagination required.")
                return ok([{"name": zone.name} for zone in self.zones[:PAGE_SIZE]])
            case "GET", ["domains", name]:
                return ok({"name": self.zone(name=name).name, "minimum_ttl": self.lowest_ttl})
            case "GET", ["domains", name, "rrsets"]:
                sets = self.rrsets(
                    self.zone(name=name), self.full_name(name, query["subname"]), query["type"]
                )
                return ok([self._shown(records) for records in sets])
            case "POST", ["domains", name, "rrsets"]:
                zone, full = self.zone(name=name), self.full_name(name, body["subname"])
                self.refuse_beside_cname(zone, full)
                if self.held(zone, full, body["type"]):
                    raise VendorError(400, "Another RRset with the same subdomain and type exists.")
                made = self.append(
                    zone, full, body["type"], self.require_quotes(body["records"]), body["ttl"]
                )
                return ok(self._shown(made), 201)
            case "PATCH", ["domains", name, "rrsets", short, kind]:
                zone, full = self.zone(name=name), name if short == "@" else f"{short}.{name}"
                old = self.rrset(zone, full, kind)
                self.replace(
                    zone, full, kind, self.require_quotes(body["records"]), body.get("ttl", old[0].ttl)
                )
                return (
                    ok(self._shown(self.held(zone, full, kind))) if body["records"] else httpx.Response(204)
                )
        raise NotFoundError

    def add(self, zone, name, value, kind="TXT", ttl=3600):
        super().add(zone, name, value, kind, ttl)

    def error_body(self, status, message):
        return {"non_field_errors": [message]} if status == 400 else {"detail": message}

    def _shown(self, records):
        first, contents = records[0], [record.content for record in records]
        return {"name": f"{first.name}.", "type": first.kind, "ttl": first.ttl, "records": contents}


class FakeHostinger(StrictAccount):
    """Lists are not paged. A replacement enables every value and turns two backslashes into one."""

    provider = "hostinger"
    url = "https://developers.hostinger.com/api"
    NAMESERVERS = ("ns1.dns-parking.com", "ns2.dns-parking.com")
    quotes = True
    apex = "@"
    lowest_ttl = 60
    invalid = 422
    limits = ((None, 90, 60),)

    def answer(self, request, path, query, body):
        match request.method, path:
            case "GET", ["domains", "v1", "portfolio"]:
                return ok([{"domain": None}, *({"domain": zone.name} for zone in self.zones)])
            case _, ["dns", "v1", "zones", name] if name not in [zone.name for zone in self.zones]:
                raise VendorError(403, f"[DNS:4002] Customer does not own {name} domain")
            case "GET", ["dns", "v1", "zones", name]:
                return ok([self._shown(records) for records in self.rrsets(self.zone(name=name))])
            case "PUT", ["dns", "v1", "zones", name]:
                for rrset in body["zone"]:
                    self._put(self.zone(name=name), rrset, body.get("overwrite", True))
                return ok({"message": "Request accepted"})
            case "DELETE", ["dns", "v1", "zones", name]:
                for each in body["filters"]:
                    self.replace(
                        self.zone(name=name), self.full_name(name, each["name"]), each["type"], [], None
                    )
                return ok({"message": "Request accepted"})
        raise NotFoundError

    def error_body(self, status, message):
        if status == 400:
            return {"message": "The given data was invalid.", "errors": {"zone.0.name": [message]}}
        return {"message": message, "correlation_id": "26a91bd9"}

    def _put(self, zone, rrset, overwrite):
        is_full = f".{rrset['name']}".endswith(f".{zone.name}")
        name = rrset["name"] if is_full else self.full_name(zone.name, rrset["name"])
        contents = [in_quotes(record["content"]).replace("\\\\", "\\") for record in rrset["records"]]
        old = self.held(zone, name, rrset["type"])
        self.refuse_beside_cname(zone, name)
        if not contents:
            raise VendorError(422, "The zone.0.records field is required.")
        if overwrite:
            self.disabled -= {record.value for record in old}
        elif {record.content for record in old} & set(contents):
            raise VendorError(422, "[DNS:4008] DNS resource record conflicts with another resource record")
        (self.replace if overwrite else self.append)(
            zone, name, rrset["type"], contents, rrset.get("ttl", 1800)
        )

    def _shown(self, records):
        first = records[0]
        listed = [{"content": r.content, "is_disabled": r.value in self.disabled} for r in records]
        return {"name": self.short(first), "type": first.kind, "ttl": first.ttl, "records": listed}


class FakeNs1(StrictAccount):
    """`notes` holds the metadata of answers, by value, and `settings` further fields of every record."""

    provider = "ns1"
    url = "https://api.nsone.net/v1"
    NAMESERVERS = ("dns1.p08.nsone.net", "dns2.p08.nsone.net")
    limits = ((("GET",), 900, 300), (("PUT",), 100, 200), (("POST",), 300, 300))

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.credentials = {"api_key": TOKEN}
        self.notes, self.settings = {}, {"filters": [], "link": None}

    def token_of(self, request):
        return request.headers.get("X-NSONE-Key")

    def wait_headers(self, seconds):
        return {"X-Ratelimit-Remaining": "0", "X-Ratelimit-Period": "300"}

    def answer(self, request, path, query, body):
        match request.method, path:
            case "GET", ["zones"]:
                return ok([{"zone": zone.name} for zone in self.zones[:PAGE_SIZE]])
            case "GET", ["zones", name]:
                return ok({"zone": name, "dns_servers": self.zone(name=name).nameservers, "link": None})
            case "GET", ["zones", name, full, kind]:
                return self._shown(self.zone(name=name), full, kind)
            case "PUT", ["zones", name, full, kind]:
                if self.held(self.zone(name=name), full, kind):
                    raise VendorError(400, "record already exists")
                return self._set(self.zone(name=name), full, kind, body["answers"], body["ttl"])
            case "POST", ["zones", name, full, kind]:
                ttl = body.get("ttl", self.rrset(self.zone(name=name), full, kind)[0].ttl)
                return self._set(self.zone(name=name), full, kind, body["answers"], ttl)
            case "DELETE", ["zones", name, full, kind]:
                self.rrset(self.zone(name=name), full, kind)
                self.replace(self.zone(name=name), full, kind, [], None)
                return ok({})
        raise NotFoundError

    def error_body(self, status, message):
        return {"message": message}

    def _set(self, zone, name, kind, answers, ttl):
        notes = {"".join(answer["answer"]): answer.get("meta") for answer in answers}
        self.notes |= notes
        self.replace(zone, name, kind, list(notes), ttl)
        return self._shown(zone, name, kind)

    def _shown(self, zone, name, kind):
        records = self.rrset(zone, name, kind)
        answers = [{"id": r.id, "answer": [r.content], "meta": self.notes.get(r.content)} for r in records]
        return ok({"domain": name, "type": kind, "ttl": records[0].ttl, "answers": answers} | self.settings)


class FakeWix(StrictAccount):
    """A deletion takes the whole set whatever values it names, which the reference does not rule out."""

    provider = "wix"
    url = "https://www.wixapis.com/domains/v1"
    NAMESERVERS = ("ns12.wixdns.net", "ns13.wixdns.net")
    limits = ((None, 200, 60),)

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.credentials = {"api_key": TOKEN, "account_id": "4a1f-acme"}

    def token_of(self, request):
        return request.headers.get("Authorization")

    def coded(self, status, code, message):
        details = {"applicationError": {"code": code, "description": message}}
        return ok({"message": "", "details": details}, status)

    def answer(self, request, path, query, body):
        if request.headers.get("wix-account-id") != "4a1f-acme":
            return self.coded(404, "TARGET_ACCOUNT_NOT_FOUND", "Target account id not found.")
        match request.method, path:
            case "GET", ["connected-domains"]:
                return ok({"connectedDomains": [{"domain": zone.name} for zone in self.zones[:1]]})
            case _, ["dns-zones", name] if name not in [zone.name for zone in self.zones]:
                return self.coded(404, "DNS_ZONE_NOT_FOUND", f"No dns zone found for domain name {name}.")
            case "GET", ["dns-zones", name]:
                return self._shown(self.zone(name=name))
            case "PATCH", ["dns-zones", name]:
                zone, deleted = self.zone(name=name), body.get("deletions", [])
                for rrset in deleted:
                    self.replace(zone, rrset["hostName"], rrset["type"], [], None)
                for rrset in body.get("additions", []):
                    if self.held(zone, rrset["hostName"], rrset["type"]):
                        raise VendorError(409, "The record already exists")
                    self.append(zone, rrset["hostName"], rrset["type"], rrset["values"], rrset["ttl"])
                return self._shown(zone)
        raise NotFoundError

    def error_body(self, status, message):
        return {"message": message, "details": {}}

    def _shown(self, zone):
        records = [{"type": "NS", "hostName": zone.name, "ttl": 86400, "values": zone.nameservers}]
        for rrset in self.rrsets(zone):
            first, values = rrset[0], [record.content for record in rrset]
            records.append({"type": first.kind, "hostName": first.name, "ttl": first.ttl, "values": values})
        return ok({"dnsZone": {"domainName": zone.name, "records": records}})
