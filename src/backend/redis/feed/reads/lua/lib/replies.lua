-- @include feed/shard, feed/posts, feed/reads/sources, feed/reads/visibility

-- The direct replies to a post, as a list.
local Replies = {}

function Replies.key(ctx, parent)
  return parent.generation and Shard.key(ctx, 'replies', parent.generation)
end

function Replies.sources(ctx, parent)
  return { parent.generation and Sources.timeline(ctx, Replies.key(ctx, parent)) }
end

-- The reply under this id, if the list shows it to `me`.
function Replies.shown(ctx, parent, id)
  local post, visibility = Posts.read(ctx, id), Visibility.of(ctx, ctx.me)
  return post and post.parent_generation == parent.generation and not visibility.mutes(post.author)
    and visibility.sees(post) and post
end

return Replies
