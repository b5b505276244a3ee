# An MCP server that behaves badly on request. It lists $TOOLS, and a call's name says what to do.
# With NEW=1 it speaks only version 2026-07-28.
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
text() { reply '"result":{"content":[{"type":"text","text":"'"$1"'"}]}'; }

echo "A banner, which has no place on stdout."
while read -r line; do
    id=${line#*\"id\":}
    id=${id%%[,\}]*}
    case $NEW$line in
    1*'"initialize"'*) reply '"error":{"code":-32601,"message":"Method not found"}' ;;
    1*'"server/discover"'*) reply '"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}' ;;
    1*'"tools/call"'*'/protocolVersion":"2026-07-28"'*) text 2026-07-28 ;;
    *'"server/discover"'*) exit 1 ;;
    *'"initialize"'*) reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"odd","version":"1"}}' ;;
    *'"tools/list"'*) reply '"result":{"tools":'"$TOOLS"'}' ;;
    *'"notifications/cancelled"'*) cancelled=yes ;;
    *'"notifications/'*) ;;
    *'"name":"die"'*) exit 1 ;;
    *'"name":"hang"'*) ;;
    *'"name":"cancelled"'*) text "${cancelled:-no}" ;;
    *'"name":"variables"'*) text "$(env | cut -d= -f1 | tr '\n' ' ')" ;;
    *'"name":"chatter"'*) yes | head -c 1000000 >&2 && text done ;;
    *'"name":"fork"'*) sleep 60 >/dev/null & text "$$ $!" ;;
    *'"name":"canned"'*) printf '%s\n' "$CANNED" | sed "s/ID/$id/" ;;
    *'"name":"flood"'*) head -c 17000000 /dev/zero && text "the end of that line" ;;
    *) name=${line#*\"name\":\"} && text "${name%%\"*}" ;;
    esac
done
[ -z "$FAREWELL" ] || echo goodbye >"$FAREWELL"
[ -z "$LINGER" ] || sleep 60
