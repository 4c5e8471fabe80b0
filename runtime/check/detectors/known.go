package detectors

import "strings"

const nodeBuiltins = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain " +
	"events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream " +
	"string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib"

// hostModules are supplied by the program or framework that loads the code.
const hostModules = "vscode electron atom bun k6 meteor pnpapi webpage system aws-sdk server-only client-only @std @docusaurus @theme @theme-original " +
	"@site @generated @jest"

// pythonHosts are tools that load a project's hooks, plug-ins and tasks, which alone import them.
const pythonHosts = "PyInstaller cx_Freeze py2exe Cython cython hatchling SCons nox invoke mypy pylint astroid sphinx mkdocs gdb lldb bpy maya sublime sublime_plugin uwsgi"

// pythonBuiltins are the standard modules of Python 3.10 to 3.14, some of Python 2, and what nearly every environment has.
const pythonBuiltins = "" +
	"abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii binhex bisect builtins " +
	"bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall concurrent configparser " +
	"contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest " +
	"email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath " +
	"getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io " +
	"ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap " +
	"modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os " +
	"ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty " +
	"pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched " +
	"secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile " +
	"sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny " +
	"tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback " +
	"tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser " +
	"winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo annotationlib compression test pip " +
	"setuptools pkg_resources typing_extensions ConfigParser StringIO cStringIO cPickle Queue urllib2 urlparse httplib Tkinter ScrolledText anydbm SocketServer BaseHTTPServer " +
	"SimpleHTTPServer HTMLParser htmlentitydefs Cookie cookielib xmlrpclib UserDict copy_reg commands thread " +
	"exceptions UserList UserString CGIHTTPServer SimpleXMLRPCServer robotparser mimetools rfc822 md5 sha popen2 dummy_thread " +
	"dummy_threading tkFileDialog tkMessageBox tkFont tkSimpleDialog ttk"

// pythonProviders lists, for a module, the distributions of another name that hold it or always bring it along.
func pythonProviders(module string) string {
	if strings.HasPrefix(module, "win32") {
		return "pywin32 pypiwin32"
	}
	if strings.HasPrefix(module, "mypy_boto3_") {
		return "boto3_stubs"
	}
	for _, row := range [...][2]string{
		{"pil", "pillow"}, {"cv2", "opencv"}, {"sklearn", "scikit_learn"}, {"skimage", "scikit_image"}, {"bs4", "beautifulsoup4"},
		{"attr", "attrs"}, {"crypto", "pycryptodome pycrypto"}, {"cryptodome", "pycryptodomex"}, {"mysqldb", "mysqlclient"}, {"fitz", "pymupdf"},
		{"git", "gitpython"}, {"grpc", "grpcio"}, {"google", "protobuf firebase_admin"}, {"googleapiclient", "google_api_python_client"},
		{"bson gridfs pymongo", "pymongo motor"}, {"rest_framework", "djangorestframework"}, {"corsheaders", "django_cors_headers"},
		{"rest_framework_simplejwt", "djangorestframework_simplejwt"}, {"django_filters", "django_filter"}, {"mpl_toolkits pylab", "matplotlib"},
		{"pythoncom pywintypes winerror ntsecuritycon servicemanager sspi sspicon commctrl winioctlcon mmapfile adodbapi", "pywin32"},
		{"dns", "dnspython"}, {"tlz", "toolz"}, {"mpd", "python_mpd2"}, {"past", "future"}, {"gi gobject", "pygobject"},
		{"speech_recognition", "speechrecognition"}, {"wx", "wxpython"}, {"markdown_it", "markdown_it_py"}, {"jwt", "djangorestframework_simplejwt"},
		{"werkzeug jinja2 click itsdangerous", "flask"}, {"markupsafe", "flask jinja2"}, {"starlette pydantic", "fastapi mcp"},
		{"pydantic_core", "pydantic fastapi"}, {"botocore", "boto3"}, {"onelogin", "python3_saml"}, {"urllib3", "requests botocore boto3"}, {"asgiref", "django"},
		{"numpy", "pandas scipy scikit_learn matplotlib"}, {"kombu", "celery"}, {"sqlalchemy", "sqlmodel alembic"},
		{"anyio", "starlette fastapi httpx mcp"}, {"certifi idna", "requests httpx"}, {"wcwidth", "prompt_toolkit"}, {"docutils", "sphinx"},
		{"pygments", "sphinx rich ipython"}, {"traitlets", "ipython jupyter_core nbformat"}, {"yarl multidict", "aiohttp"},
		{"rich", "typer"}, {"pluggy", "pytest"}, {"bio", "biopython"}, {"osgeo", "gdal"}, {"skopt", "scikit_optimize"}, {"imblearn", "imbalanced_learn"},
		{"pywt", "pywavelets"}, {"socks sockshandler", "pysocks"}, {"objc foundation appkit cocoa quartz", "pyobjc"},
		{"apiclient", "google_api_python_client"}, {"vertexai", "google_cloud_aiplatform"}, {"memcache", "python_memcached"},
		{"pwn pwnlib", "pwntools"}, {"pynvml", "nvidia_ml_py"}, {"shiboken6", "pyside6"}, {"jaxlib", "jax"}, {"odf", "odfpy"},
		{"ee", "earthengine_api"}, {"tvtk", "mayavi"}, {"java javax com org", "jpype1"}, {"clr system", "pythonnet"}, {"vtkmodules", "vtk"},
		{"simtk", "openmm"}, {"shapefile", "pyshp"}, {"smbclient", "smbprotocol"}, {"py", "pytest"}, {"pyximport", "cython"}, {"osgeo_utils", "gdal"},
		{"blib2to3", "black"}, {"validate", "configobj"}, {"lightning_fabric", "lightning"}, {"shiboken2", "pyside2"}, {"skbio", "scikit_bio"},
		{"pymdownx", "pymdown_extensions"}, {"ciffile", "pycifrw"}, {"grpc_status", "grpcio_status"}, {"community", "python_louvain"},
		{"playhouse", "peewee"}, {"tap", "typed_argument_parser"}, {"mesonbuild", "meson"}, {"hid", "hidapi"}, {"pinocchio", "pin"}, {"ot", "pot"}, {"pylsp_jsonrpc", "python_lsp_jsonrpc"}, {"cfn_tools", "cfn_flip"}, {"thinc", "spacy"}, {"json5", "json_five"}, {"lal lalpulsar lalsimulation", "lalsuite"},
		{"xrspatial", "xarray_spatial"},
	} {
		if oneOf(module, row[0]) {
			return row[1]
		}
	}
	return ""
}

// wellKnownPackages are the npm names that slips of the pen, and squatters, gather round.
const wellKnownPackages = "express react-dom lodash axios typescript webpack prettier moment mongoose dotenv commander " +
	"jsonwebtoken nodemon body-parser cross-env puppeteer sequelize tailwindcss socket.io nodemailer node-fetch react-router-dom " +
	"electron graphql winston vitest fastify cheerio classnames underscore bootstrap"
