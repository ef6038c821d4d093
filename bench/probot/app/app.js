// The least that a Probot app would do for a report of a flaky test: one label
// call and one comment. It stores nothing, and reads nothing back.
import { createServer } from "node:http";
import { createNodeMiddleware, Probot, ProbotOctokit } from "probot";

/**
 * @param {import("probot").Context<"issues.opened">} context
 * @returns {Promise<void>}
 */
async function answer(context) {
  const { title, body } = context.payload.issue;
  if (!/\bflak(y|e|iness)\b/i.test(`${title}\n${body}`)) return;
  const test = /^FAILED (\S+)/m.exec(body ?? "")?.[1] ?? "the test";
  await context.octokit.rest.issues.addLabels(context.issue({ labels: ["flaky"] }));
  await context.octokit.rest.issues.createComment(context.issue({ body: `To reproduce it, run \`pytest ${test}\`.` }));
}

/**
 * Probot answers a webhook when its handler returns. With ANSWER_FIRST the
 * handler returns at once, and a crash loses the work that is under way.
 * @param {Probot} app
 * @returns {void}
 */
function listen(app) {
  app.on("issues.opened", (context) => {
    const work = answer(context);
    if (!process.env.ANSWER_FIRST) return work;
    work.catch((/** @type {Error} */ error) => context.log.error(error));
  });
}

const probot = new Probot({
  appId: process.env.APP_ID,
  privateKey: process.env.PRIVATE_KEY,
  secret: process.env.WEBHOOK_SECRET,
  baseUrl: process.env.GITHUB_API_URL,
  // Given as a plain object, this would lose to Probot's own throttle options.
  Octokit: ProbotOctokit.defaults((/** @type {object} */ options) => ({ ...options, throttle: { enabled: false } })),
});
const server = createServer(await createNodeMiddleware(listen, { probot }));
server.listen(Number(process.env.PORT), process.env.HOST, () => {
  const { address, port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`msg=listening url=http://${address}:${port}`);
});
