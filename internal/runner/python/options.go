package python

import "github.com/flaketender/flaketender/internal/runner/kit"

const variables = "PYTHONPATH PYTHONWARNINGS PYTHONDEVMODE PYTHONUTF8 DJANGO_SETTINGS_MODULE"

var pytestOptions = kit.Options{
	Keep: "-c= -p= -o= -W= --override-ini= --rootdir= --confcutdir= --ignore= --ignore-glob= --import-mode= --timeout= " +
		"--ds= --doctest-glob= --doctest-modules --strict-markers --strict-config",
	Drop: "-v* --verbose --verbosity= -q* --quiet -r= -r* -s -l -x* --exitfirst --maxfail= -k= -m= --deselect= -n= -n* " +
		"--numprocesses= --maxprocesses= --dist= --cov= --cov-report= --cov-config= --cov-fail-under= --cov-context= " +
		"--cov-* --no-cov* --junitxml= --junit-xml= --junit-* --html= --tb= --color= --capture= --durations= " +
		"--durations-min= --showlocals --no-header --disable-warnings --reruns= --reruns-delay= --count= --basetemp= " +
		"--randomly-* --random-order* --hypothesis-seed= --splits= --group= --shard* --lf --ff --pyargs --log-* " +
		"--benchmark-* --codspeed --pspec --report-log=",
	Variables: variables, Paths: true,
}

var unittestOptions = kit.Options{
	Keep:      "--settings= --pythonpath= --keepdb --noinput --no-input --debug-mode",
	Drop:      "-* -s= -t= -p= -k=",
	Variables: variables,
	Starts: []kit.Starter{
		{Program: "manage.py", Verbs: "test", Then: "test", Special: true},
		{Program: "django", Verbs: "test", Then: "test", Special: true},
		{Program: "django-admin", Verbs: "test", Then: "test", Special: true},
	},
}

var noseOptions = kit.Options{Drop: "-*", Variables: variables, Paths: true, Starts: []kit.Starter{{Program: "nose2"}}}
