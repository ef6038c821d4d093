module.exports = { transform: { '\\.ts$': './strip.cjs' } };
