import { composer } from '../parts/composer.js'
import { PostList } from '../parts/post-list.js'

export function home(screen) {
  const posts = new PostList(screen, {
    route: 'GET /home',
    // Posts come, change and go one by one, from `me.live`.
    staleOn: ['counts', 'people', 'reset'],
    empty: 'Nothing here yet. Follow someone, or write a post.',
    end: 'No older posts.',
    missing: '',
  })
  screen.on(['post'], ({ post }) => posts.add(post))
  screen.on(['sent'], ({ post }) => post.replyTo || posts.add(post))
  screen.on(['updated'], ({ post }) => posts.replace(post))
  screen.on(['deleted'], ({ postId }) => posts.remove(postId))

  const placeholder = screen.isSocial ? undefined : 'Say something'
  return { title: 'Home', nodes: [composer(screen, { placeholder }), posts.node] }
}
