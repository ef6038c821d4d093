module.exports = { testDir: "e2e", workers: 1, fullyParallel: true, projects: [{ name: "plain" }] };
