import nox


@nox.session(venv_params=["--system-site-packages"])
def tests(session: nox.Session) -> None:
    session.run("python", "-m", "pytest", *session.posargs)
