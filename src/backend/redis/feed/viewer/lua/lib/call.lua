-- @include time, feed/shard

-- Who makes a call, and which users exist. Every script of the viewer starts with `begin`.
--
-- A shard knows its own users. Any other whom a write names is a *guest*: `guests` has their life, and their
-- sweep comes here. So a guest exists, unless `leaving` has them, where deleteUser puts them before it commits.
-- About those who are leaving, and about strangers, a script has to ask. It replies `who` and their ids, having
-- changed nothing, and calls.rs runs it again with the answers. A write leaves an intent for each stranger when
-- it asks. Their sweep takes that away, so an answer that has gone stale admits nobody.
local guests, leaving = root .. 'guests', root .. 'leaving'
local STRANGER_INTENT_MS = 60000

-- `me` is nil for a visitor. A trusted call is an import, which sees everything and tells nobody.
local me, is_only_shard, is_trusted
-- The deleted users of whom this shard may still hold something, as a set.
local gone = {}
local answers, newcomers = {}, {}
-- The answers to the questions of lib/privacy.lua.
local readable

-- Nil if there is no such user. It knows of `me`, of the users who were named to `begin`, and of guests.
local function life_of(user)
  if gone[user] or answers[user] == '' then
    return nil
  end
  local life = redis.call('HGET', key('user', user), 'life')
  return life or not is_only_shard and redis.call('HGET', guests, user) or answers[user]
end

local function ask_about_leavers(question)
  local leavers = redis.call('ZRANGEBYSCORE', leaving, digits(server_time()), '+inf', 'WITHSCORES')
  for at = 1, #leavers, 2 do
    local user = leavers[at]
    if leavers[at + 1] == 'inf' or answers[user] == '' then
      gone[user] = true
    -- One who began to leave after this call's first question was there when the call began.
    elseif not next(answers) and redis.call('HEXISTS', guests, user) == 1 then
      question[#question + 1] = user
    end
  end
end

local function ask_about_strangers(question, users, token)
  local strangers = {}
  for _, user in ipairs(users) do
    if not (gone[user] or user_exists(user) or redis.call('HEXISTS', guests, user) == 1) then
      local intents, answer = key('tickets', user), answers[user]
      strangers[#strangers + 1] = user
      if not answer or (token and answer ~= '' and redis.call('HEXISTS', intents, token) == 0) then
        question[#question + 1] = user
        if token then
          redis.call('HSET', intents, token, digits(server_time()))
          redis.call('PEXPIRE', intents, STRANGER_INTENT_MS)
        end
      end
    end
  end
  if token and not question[2] then
    for _, user in ipairs(users) do
      redis.call('HDEL', key('tickets', user), token)
    end
    newcomers = strangers
  end
end

-- Takes the call, as `Call` in calls.rs wrote it, and the ids of the other users whom it names. Gives the reply to
-- send if the script cannot go on.
local function begin(json, named)
  local call = cjson.decode(json)
  me, is_only_shard, is_trusted, answers = call.me, call.isOnlyShard, call.isTrusted, call.answers
  readable = call.readable or {}
  for _, user in ipairs(redis.call('SMEMBERS', deleting)) do
    gone[user] = true
  end
  local checks_me = me and call.checksMe
  if not is_only_shard then
    local question, users = { 'who' }, { unpack(named or {}) }
    users[#users + 1] = checks_me and me or nil
    ask_about_leavers(question)
    ask_about_strangers(question, users, call.token)
    if question[2] and call.mayAsk then
      return question
    end
  end
  if checks_me and not life_of(me) then
    return { 'no_user', me }
  end
end

-- Comes before a write stores anything about the users whom it named.
local function admit()
  redis.call('SET', root .. 'stamp', '0', 'NX')
  for _, user in ipairs(newcomers) do
    if answers[user] ~= '' then
      redis.call('HSET', guests, user, answers[user])
    end
  end
end
