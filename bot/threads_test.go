package bot_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/internal/triage"
	"github.com/flaketender/flaketender/internal/upload"
)

// realThread plays a public thread through the server, a comment at a time.
// The repository is a stand-in with the thread's tests at their real paths.
type realThread struct {
	*world
	issue *sandbox.Issue
	posts []triage.Post
	token string
}

func failsAsReported(task sweep.Task, seed string) *flake.Failure {
	if oneInTen(task, seed) == nil {
		return nil
	}
	return &task.Like[0]
}

func playThread(t *testing.T, name string, files map[string]string, maintainers ...string) *realThread {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "threads", "real", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	thread, err := triage.ParseFile(text)
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, scene{files: files, bug: bug{fails: failsAsReported}})
	for _, login := range maintainers {
		w.repo.SetRole(login, "write")
	}
	issue := w.open(thread.Posts[0].Author, thread.Title, thread.Posts[0].Body)
	return &realThread{world: w, posts: thread.Posts[1:], token: w.token(), issue: issue}
}

// playUntil posts the comments up to, but without, the first that holds a phrase.
func (r *realThread) playUntil(phrase string) {
	r.t.Helper()
	for ; len(r.posts) > 0 && (phrase == "" || !strings.Contains(r.posts[0].Body, phrase)); r.posts = r.posts[1:] {
		r.say(r.issue, r.posts[0].Author, r.posts[0].Body)
	}
	if n := len(r.issue.AppComments()); n != 1 {
		r.t.Errorf("%d comments, want 1:\n%s", n, r.issue.Transcript())
	}
}

// mergeNumbered merges a pull request that has the number which the thread gives it.
func (r *realThread) mergeNumbered(number int, title string, files map[string]string) {
	r.t.Helper()
	r.repo.SkipTo(number)
	r.merge(r.repo.OpenPull(sandbox.PullOptions{By: maintainer, Title: title, Branch: "change", Files: files}))
}

// sweepOn plays a Jenkins machine that asks for a plan and uploads the result.
func (r *realThread) sweepOn(platform string) {
	r.t.Helper()
	r.runPlan(r.token, platform)
}

func (r *realThread) uploadCases(platform, suite, cases string) {
	r.t.Helper()
	r.builds++
	report := fmt.Sprintf(`<testsuite name=%q disabled="0" hostname="builder-%d">%s</testsuite>`, suite, r.builds, cases)
	url := fmt.Sprint("https://ci.example.org/job/", r.builds)
	build := upload.Build{Commit: r.commit(), Branch: "main", Platform: flake.Platform(platform), URL: url}
	r.upload(r.token, build, report)
}

func mxnet(path, test string) map[string]string {
	return map[string]string{
		path: "from common import with_seed\n\n\n" +
			"@with_seed()\ndef " + test + "():\n    check()\n",
		"tests/python/unittest/common.py": "import os\n\n\ndef with_seed(seed=None):\n    os.getenv('MXNET_TEST_SEED')\n",
		"tests/requirements.txt":          "nose\n",
	}
}

func thresholds(t *testing.T) *realThread {
	t.Helper()
	const file = "tests/python/quantization/test_quantization.py"
	r := playThread(t, "mxnet-thresholds", mxnet(file, "test_get_optimal_thresholds"), "user4")
	r.playUntil("")
	r.contains(r.status(r.issue),
		"MXNET_TEST_SEED=916054564 nosetests", "MXNET_TEST_SEED=1690031347 nosetests", file+":test_get_optimal_thresholds",
		"Posted by `user3`", "flakiness_checker.py", "The miss is small", "said to be merged")
	return r
}

func TestThresholdsClosesAsFixedOnUploadedSweeps(t *testing.T) {
	t.Parallel()
	r := thresholds(t)
	r.push("Raise the tolerance", mendedFile, "atol")
	for range 5 {
		r.sweepOn("linux")
		r.days(1)
	}
	r.expect(r.issue, "completed")
	r.contains(r.issue.Transcript(), "**Fixed", "passes under 2 seeds that used to fail")
}

func TestThresholdsGoesStaleWithNoRuns(t *testing.T) {
	t.Parallel()
	r := thresholds(t)
	r.wait(23 * day)
	r.expect(r.issue, "open")
	r.days(8)
	r.expect(r.issue, "completed")
	r.contains(r.status(r.issue), "stale: no fix is verified")
}

func TestBilinearWaitsForWindows(t *testing.T) {
	t.Parallel()
	const file, test = "tests/python/unittest/test_operator.py", "test_bilinear_resize_op"
	files := mxnet(file, test)
	files["tests/python/gpu/test_operator_gpu.py"] = "from test_operator import *\n"
	r := playThread(t, "mxnet-bilinear", files, "user3", "user4")
	r.contains(r.status(r.issue), test, "**Suspect:** `#13226`")

	r.playUntil("Fix in")
	r.contains(r.status(r.issue), "MXNET_TEST_SEED=1608036320", file, "Windows GPU",
		"Linux", "will not pin a seed or quarantine", "```powershell")
	for range 3 {
		r.uploadCases("linux", "nosetests",
			`<testcase classname="test_operator" name="`+test+`"><failure message="Items are not equal"/></testcase>`)
	}
	if len(r.botPulls()) > 0 {
		t.Fatal("a remedy was proposed while held")
	}

	r.mergeNumbered(15011, "Raise the tolerance", map[string]string{mendedFile: "atol"})
	r.playUntil("")
	r.contains(r.status(r.issue), "**Fix:** #15011")
	for range 6 {
		r.sweepOn("linux")
		r.days(1)
	}
	r.expect(r.issue, "open")
	for range 3 {
		r.sweepOn("windows+gpu")
		r.days(1)
	}
	r.expect(r.issue, "completed")
	r.contains(r.status(r.issue), "Fixed by #15011")
}

func TestChainerRLStaysOpenOnCPUPasses(t *testing.T) {
	t.Parallel()
	const file = "tests/links_tests/test_stateless_recurrent_sequential.py"
	r := playThread(t, "chainerrl-gpu", map[string]string{
		"setup.cfg": "[tool:pytest]\n",
		file: "import unittest\n\n\nclass TestStatelessRecurrentSequential(unittest.TestCase):\n" +
			"    def test_n_step_forward_gpu(self):\n        check()\n",
	}, "user1")
	r.contains(r.status(r.issue),
		file+"::TestStatelessRecurrentSequential::test_n_step_forward_gpu", "No random seed was logged", "The miss is small")

	r.push("Ask for few passes", ".github/flaketender.yml", fewPasses)
	build := func(platform, inside string) {
		const class = "tests.links_tests.test_stateless_recurrent_sequential.TestStatelessRecurrentSequential"
		r.uploadCases(platform, "pytest",
			`<testcase classname="`+class+`" name="test_n_step_forward_gpu">`+inside+`</testcase>`)
	}
	const failure = `<failure message="AssertionError: Not equal to tolerance rtol=1e-05, atol=0"/>`
	for _, inside := range []string{"", failure, failure} {
		build("linux+gpu", inside)
	}
	for range 8 {
		build("linux", "")
		r.days(1)
	}
	r.expect(r.issue, "open")
	for range 8 {
		build("linux+gpu", "")
		r.days(1)
	}
	r.expect(r.issue, "completed")
}

func TestPaddleClosesAsGone(t *testing.T) {
	t.Parallel()
	r := playThread(t, "paddle-layergrad", map[string]string{
		"CMakeLists.txt": "enable_testing()\nadd_subdirectory(paddle/gserver/tests)\n",
		"paddle/gserver/tests/CMakeLists.txt": "add_executable(test_LayerGrad test_LayerGrad.cpp)\n" +
			"add_test(NAME test_LayerGrad COMMAND test_LayerGrad)\n",
		"paddle/gserver/tests/test_LayerGrad.cpp": "#include <gtest/gtest.h>\n\n" +
			"TEST(Layer, PoolLayer) { pool(); }\n\nTEST(Layer, ClipLayer) { clip(); }\n",
	}, "user2", "user4")
	r.playUntil("")
	r.contains(r.status(r.issue),
		"2 tests are reported", "Layer.PoolLayer", "**Crash**", "Layer.ClipLayer", "**Tolerance miss**", "ctest")
	r.lacks(r.status(r.issue), "seed `")

	report := func(names ...string) {
		var cases strings.Builder
		for _, name := range names {
			fmt.Fprintf(&cases, `<testcase name=%q classname=%q status="run"/>`, name, name)
		}
		r.uploadCases("linux", "Linux-c++", cases.String())
		r.wait(5 * day)
	}
	for range 8 {
		report("test_LayerGrad", "test_Matrix")
	}
	for range 6 {
		r.expect(r.issue, "open")
		report("test_Matrix")
	}
	r.expect(r.issue, "not_planned")
	r.contains(r.status(r.issue), "it was not fixed")
}

func TestTFJSIsNeverStaleWhilePinned(t *testing.T) {
	t.Parallel()
	const specs = "describeMathCPUAndGPU('LayersModel.fit() with classWeight', () => {\n" +
		"  it('One output, multi-class, one-hot encoding', async () => {});\n" +
		"  it('One output, multi-class, sparse encoding', async () => {});\n});\n"
	r := playThread(t, "tfjs-layers", map[string]string{
		"WORKSPACE":               "",
		"package.json":            `{"devDependencies": {"karma": "6", "karma-jasmine": "5"}}`,
		"tfjs-layers/BUILD.bazel": "tfjs_web_test(\n    name = \"tfjs-layers_webgl2_test\",\n)\n",
		"tfjs-layers/src/engine/training_weighted_test.ts": specs,
	}, "user1")
	r.playUntil("temporarily fixed")
	r.mergeNumbered(6878, "Use a known good order", map[string]string{"tools/karma_template.conf.js": "// seed\n"})
	r.playUntil("Won't fix")
	r.contains(r.status(r.issue),
		"2 flaky tests", "sparse encoding", "one-hot encoding", "bazel", "`#6878`", "on a pinned seed", "looks like a bug")
	r.lacks(r.status(r.issue), "**Fix:**")

	r.wait(200 * day)
	r.days(8)
	r.expect(r.issue, "open")
	r.playUntil("")
	r.issue.Close("user1", "completed")
	r.step()
	r.contains(r.status(r.issue), "Accepted", "`#6878`")
}
