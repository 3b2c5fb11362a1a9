#!/bin/sh
# An example for script.command, which changes a record with nsupdate:
#
#   command = ["/etc/domainproof/dns-script.sh", "/etc/domainproof/update.key", "ns1.example.com", "53"]
#
# For your own provider, replace the call of nsupdate. Change this one value and keep its neighbours.
set -eu

key_file=$1 server=$2 port=$3     # from the settings
action=$4 name=$5 value=$6 zone=$7 # from domainproof

case $action in
  # Without the prerequisite, an addition beside a CNAME is dropped and reported as a success.
  publish) change="prereq nxrrset $name. CNAME
update add $name. 300 TXT \"$value\"" ;;
  withdraw) change="update delete $name. TXT \"$value\"" ;;
  *) exit 64 ;;
esac

reply=$(printf '%s\n' "server $server $port" "zone $zone." "$change" send | nsupdate -v -k "$key_file" 2>&1) && exit 0

printf '%s\n' "$reply" >&2 # for the operator's log
case $reply in
  *REFUSED* | *NOTAUTH* | *YXRRSET*)
    echo "The name server refused the change." # for the organization
    exit 77                                    # nothing was changed
    ;;
esac
exit 1
