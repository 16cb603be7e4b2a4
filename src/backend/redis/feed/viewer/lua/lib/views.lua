-- @include feed/shard, feed/work, feed/posts, feed/users, feed/viewer/call, feed/viewer/lists

-- Writes what a viewer gets into a reply, as views.rs reads it.
local function append(reply, ...)
  local n, values = #reply, { ... }
  for at = 1, #values do
    reply[n + at] = values[at]
  end
  return reply
end

-- One who lives in another shard has only an id here, and is fetched from there.
local function append_person(reply, user)
  if not append_user(reply, user) then
    append(reply, user, '', '', '')
  end
  spend(5 + #reply[#reply] / 256)
end

local function append_people(reply, users)
  reply[#reply + 1] = tostring(#users)
  for at = 1, #users do
    append_person(reply, users[at])
  end
end

local function marks_on(life, user)
  return redis.call('ZRANGEBYLEX', key('marks', user), starting_with(life))
end

-- A post's reactions as JSON, its replies and its reposts, without those of deleted users who are yet to be swept.
local function counts_of(post)
  if not post.life then
    return '{}', '0', '0'
  end
  local counts = redis.call('HMGET', key('life', post.life), 'reactions', 'replies', 'reposts')
  local reactions, replies, reposts = counts[1] or '{}', counts[2] or '0', counts[3] or '0'
  if not next(gone) then
    return reactions, replies, reposts
  end
  reactions = cjson.decode(reactions)
  for user in pairs(gone) do
    replies = replies - redis.call('ZLEXCOUNT', key('replied', user), starting_with(post.life))
    for _, name in ipairs(marks_on(post.life, user)) do
      local kind = name:sub(#post.life + 2)
      if kind == '' then
        reposts = reposts - 1
      else
        reactions[kind] = reactions[kind] > 1 and reactions[kind] - 1 or nil
      end
    end
    spend(5)
  end
  return cjson.encode(reactions), tostring(replies), tostring(reposts)
end

-- As `append_post`, but without the mentions of users who do not exist for this viewer.
local function append_seen_post(reply, sight, post)
  append_post(reply, post.id, post.author, root, sight.hides)
  local n = #reply
  spend(6 + (#reply[n - 3] + #reply[n - 2]) / 256)
end

local NOBODY = {}

-- `reposters` are those through whom the post is on a page.
local function append_view(reply, sight, post, reposters)
  append_seen_post(reply, sight, post)
  append_person(reply, post.author)
  local due = redis.call('PEXPIRETIME', key('post', post.id))
  local reactions, replies, reposts = counts_of(post)
  local own = me and (reactions ~= '{}' or reposts ~= '0') and table.concat(marks_on(post.life, me), '\n') or ''
  local n = #reply
  reply[n + 1] = due > 0 and string.format('%.0f', due) or ''
  reply[n + 2], reply[n + 3], reply[n + 4], reply[n + 5] = reactions, replies, reposts, own
  append_people(reply, reposters or NOBODY)
  spend(12)
  return reply
end
