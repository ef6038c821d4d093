module.exports = { randomize: true };
