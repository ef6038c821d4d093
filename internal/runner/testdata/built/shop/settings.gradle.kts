include("core", "search")
