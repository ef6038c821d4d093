package jvm

import "github.com/flaketender/flaketender/internal/runner/kit"

const (
	variables   = "JAVA_TOOL_OPTIONS"
	gradleTasks = "test check build"
	// With no goal, Maven runs the default of the project.
	mavenGoals = "package install " + kit.NoVerb
)

var gradleOptions = kit.Options{
	Keep: "-P* -D* -P= -D=", Drop: "-* -Dorg.gradle.* -Dscan* -Dsonar*", Variables: variables,
	Actions: map[string]string{
		"gradle/gradle-build-action": "./gradlew $arguments", "gradle/actions/setup-gradle": "./gradlew $arguments",
	},
	Starts: []kit.Starter{{Program: "gradlew", Verbs: gradleTasks}, {Program: "gradle", Verbs: gradleTasks}},
}

var mavenOptions = kit.Options{
	Keep:      "-P* -D* -P= -D= --activate-profiles= -s= --settings=",
	Drop:      "-* -Dtest -Dit.test -Dgroups -Dsurefire.rerun* -Dmaven.test.failure* -Dsonar* -Dstyle.color -Dorg.slf4j*",
	Variables: variables,
	Starts:    []kit.Starter{{Program: "mvn", Verbs: mavenGoals}, {Program: "mvnw", Verbs: mavenGoals}},
}
