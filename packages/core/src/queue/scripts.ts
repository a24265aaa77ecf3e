/**
 * Lua scripts for steps that must be atomic, or that read Redis's clock. Each is safe to run twice, as after a
 * reconnect.
 */

import { MARGIN_MS, SLOW_DOWN, SLOWEST, SPEED_UP } from "../calls/rate-limiter.js";

const WEEK_MS = 7 * 24 * 3600 * 1000;

const PRELUDE = `
local time = redis.call("TIME")
local now = time[1] * 1000 + time[2] / 1000
local function hasSubscriber(channel) return redis.call("PUBSUB", "NUMSUB", channel)[2] > 0 end
local function put(key, ...)
  redis.call("HSET", key, ...)
  redis.call("PEXPIRE", key, ${WEEK_MS})
end
local function number(key, field, otherwise) return tonumber(redis.call("HGET", key, field)) or otherwise end
`;

const SOURCES = {
  beat: `
local workers, worker, heartbeat, silence = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
put(workers, worker, string.format("%.0f", now + silence) .. " " .. heartbeat)`,

  /** Returns the heartbeats of the living workers, and removes those of the others. */
  liveWorkers: `
local workers, channel = KEYS[1], ARGV[1]
local all, heartbeats = redis.call("HGETALL", workers), {}
for at = 1, #all, 2 do
  local due, heartbeat = string.match(all[at + 1], "^(%d+) (.*)$")
  if due and tonumber(due) > now and hasSubscriber(channel .. all[at]) then
    table.insert(heartbeats, heartbeat)
  else
    redis.call("HDEL", workers, all[at])
  end
end
return heartbeats`,

  /** Adds a worker to a queue. Returns 1 if it may take the queue's jobs. */
  join: `
local round, channel, worker = KEYS[1], ARGV[1], ARGV[2]
if redis.call("HGET", round, "open") ~= "1" or not hasSubscriber(channel) then return 0 end
redis.call("HSET", round, worker, 1)
return 1`,

  /** Closes a queue, so that none of its calls starts. Returns 0 if Redis has lost the queue. */
  close: `
local round, channel = KEYS[1], ARGV[1]
if redis.call("EXISTS", round) == 0 then return 0 end
redis.call("HSET", round, "open", 0)
redis.call("PUBLISH", channel, "")
return 1`,

  /** Asks whether a job's call may start. Returns { "go", the time }, { "wait", milliseconds } or { "closed" }. */
  start: `
local round, started, pace = KEYS[1], KEYS[2], KEYS[3]
local channel, job, mark, spacing, waited = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5] == "1"
if redis.call("HGET", started, job) == mark then return { "go", now } end
if redis.call("HGET", round, "open") ~= "1" or not hasSubscriber(channel) then return { "closed", 0 } end
local due = number(pace, "next", 0)
if due > now then return { "wait", math.ceil(due - now) } end
if spacing > 0 then
  -- A second's worth of calls is spread over a second and the margin. A worker that wakes late may make up half of that.
  local interval = spacing * ${1 + MARGIN_MS / 1000} / number(pace, "share", 1)
  local from = waited and math.max(due, now - ${MARGIN_MS / 2}) or now
  put(pace, "next", from + interval)
end
put(started, job, mark)
return { "go", now }`,

  /** Saves a reply, and adjusts the shared rate limit to its outcome. */
  finish: `
local started, replies, pace = KEYS[1], KEYS[2], KEYS[3]
local channel, job, reply = ARGV[1], ARGV[2], ARGV[3]
local succeeded, throttledSince, pause = ARGV[4] == "1", tonumber(ARGV[5]), tonumber(ARGV[6])
put(replies, job, string.format("%.0f", now) .. " " .. reply)
redis.call("HDEL", started, job)
redis.call("PUBLISH", channel, job)
local share = number(pace, "share", 1)
if succeeded and share < 1 then
  share = math.min(1, share * ${SPEED_UP})
  put(pace, "share", share)
end
-- Calls that were already under way when it last slowed say nothing of the new pace.
if throttledSince > number(pace, "slowed", 0) then
  put(pace, "slowed", now, "share", math.max(${SLOWEST}, share * ${SLOW_DOWN}))
end
if pause > 0 then put(pace, "next", math.max(number(pace, "next", 0), now + pause)) end`,

  /** Sets a field of a hash that expires. */
  setField: `put(KEYS[1], ARGV[1], ARGV[2])`,
};

export type Script = keyof typeof SOURCES;

export const SCRIPTS = Object.entries(SOURCES).map(([name, source]) => ({ name, lua: PRELUDE + source }));
