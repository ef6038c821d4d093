package store

import "testing"

func TestATokenOpensItsRepositoryUntilRevokedOrRemoved(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	repo := Repo{ID: shop, Installation: 1, SeenAt: r.now()}
	r.ok(r.SaveRepo(ctx, repo))
	r.ok(r.SaveRepo(ctx, Repo{ID: 20, Installation: 2}))
	token, secret, err := r.CreateToken(ctx, shop, awkward)
	r.ok(err)
	holding := r.count(`tokens WHERE hash || token_id || name LIKE '%` + secret[len(tokenPrefix):] + `%'`)
	r.same("rows that hold the secret", holding, 0)
	refused := []any{Repo{}, false}
	for _, wrong := range []string{"", awkward, secret + "x", hashToken(secret)} {
		r.same("a wrong secret", must2(r.UseToken(ctx, wrong)), refused)
	}
	r.same("the secret", must2(r.UseToken(ctx, secret)), []any{repo, true})
	r.same("tokens", must(r.Tokens(ctx, shop)),
		[]Token{{ID: token.ID, Name: cleaned, CreatedAt: r.now(), UsedAt: r.now()}})

	r.ok(r.SaveRepo(ctx, Repo{ID: shop, Installation: 1, RemovedAt: r.now()}))
	r.same("once removed", must2(r.UseToken(ctx, secret)), refused)
	r.ok(r.SaveRepo(ctx, repo))
	revoked := []bool{must(r.RevokeToken(ctx, shop, token.ID)), must(r.RevokeToken(ctx, shop, token.ID))}
	r.same("revoked", revoked, []bool{true, false})
	r.same("once revoked", must2(r.UseToken(ctx, secret)), refused)
}
