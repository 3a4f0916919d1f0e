; What the launcher and the installer share. The build defines NAME, VERSION, FOLDER and OUTPUT.
Unicode true
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name "${NAME}"
OutFile "${OUTPUT}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey FileDescription "${NAME}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "See the licences folder."
!define ICON "${FOLDER}/runtime/workbench.ico"
!include FileFunc.nsh
!include LogicLib.nsh
