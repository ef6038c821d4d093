package triage

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// otherLanguages gives, for English words of the lexicon, the words and phrases
// of other languages that mean the same, so that one set of rules serves all.
var otherLanguages = map[string]string{
	"test": `测试 測試 单测 單測 单元测试 用例 测试用例 テスト スペック 테스트
		тест тесты теста тестов тесте teste testes testy testów prueba pruebas testfall`,
	"test environment": "测试环境 測試環境 测试服 测试集 测试网 测试机 测试了 测试发现 测试一下 经测试 压力测试 压测 テスト環境 テストした テストして",
	"ci":               "流水线 持续集成 门禁",
	"sometimes": `偶发 偶發 偶现 偶現 偶尔 偶爾 偶然 有时 有時 随机 隨機 间歇 間歇 概率 几率 機率 时不时 不时 经常 不定期 たまに 時々 ときどき 時折 まれに
		稀に ランダムに 確率 不定期に 散発 断続的 ことがあ 時があ ときがあ 場合があ よく 高頻度 頻繁 気まぐれ しばしば 時たま ときたま 频繁 时而 小概率 가끔 간헐적 종종 랜덤하게
		иногда периодически случайно manchmal sporadisch gelegentlich zufällig parfois aléatoirement
		aléatoire veces vezes aleatoriamente intermitente intermitentemente esporádicamente іноді інколи
		изредка рандомно czasami czasem losowo soms willekeurig talvolta saltuariamente casualmente
		bazen ocasionalmente esporadicamente sporadiquement occasionnellement`,
	"often fails":         "落ちやすい 失敗しやすい コケやすい 容易失败 容易挂",
	"alone":               "单独 單獨 単体で 単独で",
	"varies between runs": "実行するたび たびに変わ たびに結果 毎回変わ 每次结果 每次不一样",
	"how to":              "怎么处理 怎么办 如何处理 如何避免 怎样处理",
	"detection":           "検出 検知 检测 檢測",
	"times":               "次 回",
	"times in":            "回に 回中 次里 次中 次有",
	"once":                "一次 一两次 一回",
	"twice":               "两次 兩次",
	"few times":           "几次 三次 五次 十次 多次 数回 何回か",
	"same commit":         "同じコミット 同一个提交 同一提交",
	"different results":   "結果が変わ 结果不一致 结果不同",
	"unrelated":           "无关 無関係 関係ない 関係のない",
	"locally":             "本地 ローカル 手元",
	"not reproduce":       "无法复现 不能复现 难以复现 复现不了 再現しな 再現しません 再現できな 再現できません",
	"not pass":            "通りません 没通过 未通过 过不了",
	"documentation":       "文档 文檔 ドキュメント",
	"random number":       "随机数 隨機數 乱数",
	"unstable": `不稳定 不穩定 不安定 불안정 нестабильный нестабильные нестабильно нестабилен instabil
		instabile instables inestable inestables instável instáveis`,
	"flaky":          "フレーキー フレイキー флакает флаки мигает мигающий",
	"comes and goes": "时好时坏 時好時壞 时过时不过 有时候过 通ったり 落ちたり 成功したり 失敗したり",
	"not flaky":      "不是偶发 不是偶现 不是随机 并非偶发 不是flaky フレーキーではな 不安定ではな",
	"always fails":   "必现 必現 每次都失败 总是失败 一直失败 必ず失敗 必ず落ち 常に失敗 毎回失敗 毎回落ち",
	"fails": `失败 失敗 挂 报错 出错 不通过 不过了 跑不过 落ち こけ コケ エラー 通らな 실패 падает падают упал rot fehl fehlschlag
		fehlgeschlagen échoue échouent échec falla fallan fallo falha falham falhando падає падають
		валится фейлится fallisce falliscono faalt falen scheitert scheitern`,
	"passes":          "没问题 問題ない 問題なく 通过 通過 成功 就好 正常 就过 通る 通り 通った 통과 성공 проходит pasa passa",
	"rerun":           "重跑 重试 重試 重新运行 重新跑 重新执行 重新触发 再跑 再実行 リトライ 재실행 перезапуск перезапуске",
	"reproduces":      "复现 重现 復現 再現 재현",
	"seed":            "种子 随机种子 種子 シード 시드 semilla",
	"order dependent": "执行顺序 顺序依赖 実行順 順序依存 順番に依存",
	"passes alone":    "单独运行通过 单独跑能过 単体では通 単独では通",
	"timeout":         "超时 超時 卡住 卡死 タイムアウト 타임아웃",
	"crash":           "崩溃 段错误 クラッシュ",
	"tolerance":       "容差 精度 误差 誤差",
	"race":            "竞态 数据竞争 競合",
	"feature request": "功能请求 功能建议 希望支持 希望增加 建议增加 新功能 機能要望 機能追加 がほしい が欲しい してほしい して欲しい",
	"in production":   "生产环境 线上 本番",
	",":               "， 、",
	"but":             "但是 但 不过 ； しかし",
	":":               "：",
}

// longestEntry is the length in characters of the longest phrase written without spaces.
const longestEntry = 8

var glossary = sync.OnceValue(func() map[string]string {
	english := map[string]string{}
	for meaning, words := range otherLanguages {
		for word := range strings.FieldsSeq(words) {
			english[word] = meaning
		}
	}
	return english
})

// unspaced reports whether r is of a script whose words cannot be found by spaces alone.
func unspaced(r rune) bool {
	const firstCJK = 0x2e80
	return r >= firstCJK &&
		(unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) || strings.ContainsRune("ー，、；：", r))
}

// translate returns the meaning and the length of the longest known phrase that starts text.
func translate(text string) (meaning string, length int) {
	characters := 0
	for end := range head(text, longestEntry*utf8.UTFMax) + " " {
		if found, ok := glossary()[text[:end]]; ok {
			meaning, length = found, end
		}
		if characters++; characters > longestEntry {
			break
		}
	}
	return meaning, length
}
