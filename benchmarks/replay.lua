-- Replays requests through wrk, each made unique, and tallies the replies.
-- Arguments: the file of requests, and a number for this round. A line of the file is "allow" or "stop", a tab,
-- and a body in which @CALL@ stands for the request's number and @PASS@ for that of the pass over the file.
-- A "?" after the word says that it holds only once the session's earlier calls have been answered.

local threads, requests = {}, {}
sent, expected_stops, racing, stops, failures = 0, 0, 0, 0, 0

function setup(thread) table.insert(threads, thread) end

function init(args)
  round = args[2]
  for line in io.lines(args[1]) do
    local expectation, body = line:match("^(%S+)\t(.*)$")
    table.insert(requests, { stop = expectation == "stop", races = expectation:sub(-1) == "?", body = body })
  end
end

function request()
  local next = requests[sent % #requests + 1]
  local pass = round .. "-" .. math.floor(sent / #requests)
  sent = sent + 1
  if next.stop then expected_stops = expected_stops + 1 end
  if next.races then racing = racing + 1 end
  return wrk.format("POST", nil, nil, (next.body:gsub("@CALL@", round .. "-" .. sent):gsub("@PASS@", pass)))
end

function response(status, headers, body)
  local answered = body:find('"decision"', 1, true) or body:find('"result"', 1, true)
  if status ~= 200 or headers["x-hookgate-failure"] or not answered then
    failures = failures + 1
  elseif body:find('"decision":"deny"', 1, true) or body:find('"decision":"ask"', 1, true) then
    stops = stops + 1
  end
end

function done(summary, latency)
  local thread, errors = threads[1], summary.errors
  io.write(string.format(
    '{"sent":%d,"answered":%d,"seconds":%f,"p50":%f,"p99":%f,' ..
    '"expected_stops":%d,"racing":%d,"stops":%d,"failures":%d}\n',
    thread:get("sent"), summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3, thread:get("expected_stops"), thread:get("racing"), thread:get("stops"),
    thread:get("failures") + errors.connect + errors.read + errors.write + errors.timeout))
end
